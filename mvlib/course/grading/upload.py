"""The two files that Canvas or Moodle takes back: the grades, and the feedback as one zip."""

import io
import re
import zipfile

from mvlib._cells import escape_cell
from mvlib._files import write_file
from mvlib._options import option
from mvlib.course.grading.grade_row import GradeRow
from mvlib.course.grading.platforms import CANVAS, MOODLE, parse_canvas_name, parse_platform_name
from mvlib.course.grading.records import Store
from mvlib.course.grading.rendering import feedback_page
from mvlib.course.grading.roster import Roster, comments_column
from mvlib.course.grading.spreadsheet import csv_bytes


def write_upload(store: Store, rows: list[GradeRow]) -> list[str]:
    """Write the finished students' grades and feedback, and return what to tell the instructor.

    The others get no row, since Canvas would take an empty cell for the wish to clear a grade.
    """
    folder, roster, bundle = store.out / "upload", store.roster, store.bundle
    points = bundle.points
    platforms = {row.result.platform for row in rows}
    if not roster and CANVAS not in platforms:
        hint = f"Give {option('roster')} to get the files that Moodle takes back."
        return [hint] if MOODLE in platforms else []
    due = [row for row in rows if not row.is_blank and (row.enrolled or not roster)]
    ready = [row for row in due if row.is_final]
    notices = []
    if waiting := [str(row.student) for row in due if not row.is_final]:
        names = f": {'; '.join(waiting)}" if ready else ""
        notices.append(f"Left out of the upload until marked ({len(waiting)}){names}.")
    if roster and ready:
        write_file(folder / "grades.csv", _grades(ready, roster, points))
        notices.append(f"Grades for {roster.platform} ({len(ready)}): {folder / 'grades.csv'}")
        if roster.maximum is None:
            notices.append(
                f"  On import, choose an assignment of {points:g} points. To have them scaled, "
                f"rename its heading in Canvas's roster to '{bundle.name} (N)', keeping its N."
            )
        elif roster.maximum != points:
            notices.append(f"  They are scaled from {points:g} points to its {roster.maximum:g}.")
    elif ready and any(row.student.number for row in ready):
        notices.append(f"Give {option('roster')} to get the file of grades that Canvas imports.")

    buffer, packed = io.BytesIO(), set()
    with zipfile.ZipFile(buffer, "w") as archive:
        for row in ready:
            for name in _feedback_names(row, roster):
                content = feedback_page(row, store, as_notebook=name.endswith(".ipynb"))
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
                packed.add(row.student)
    if packed:
        write_file(folder / "feedback.zip", buffer.getvalue())
        notices.append(f"Feedback to upload ({len(packed)}): {folder / 'feedback.zip'}")
        if roster and roster.platform == MOODLE:
            notices.append("  Upload it after the grades, or Moodle may skip them as out of date.")
        if rest := [str(row.student) for row in ready if row.student not in packed]:
            notices.append(f"  Return by hand, as the platform has no file of: {'; '.join(rest)}.")
    return notices


def _grades(rows: list[GradeRow], roster: Roster, points: float) -> bytes:
    table = [roster.header]
    if roster.platform == CANVAS:
        table.append(["Points Possible", "", "", f"{roster.maximum or points:g}"])
    for row in rows:
        grade = row.total * (roster.maximum or points) / points if points else 0
        for one in row.enrolled:
            # Moodle's own "-" and numbers go back as they came.
            cells = [escape_cell(c) if re.match(r"[=+@]|-.*[^\d.,]", c) else c for c in one.cells]
            if roster.platform == MOODLE:
                at = comments_column(roster.header)
                cells[at] = one.cells[at]
            cells[roster.column] = f"{round(grade, 2):g}"
            table.append(cells)
    return csv_bytes(table, "utf-8")


def _feedback_names(row: GradeRow, roster: Roster | None) -> list[str]:
    parts = row.result.file.split("/")
    if row.result.platform == CANVAS:
        # Canvas finds the student by the two numbers, and shows our file under their file's name.
        for part in reversed(parts):
            parsed = parse_canvas_name(part)
            if parsed and parsed.student == row.student and parsed.feedback_prefix:
                suffix = "ipynb" if part.lower().endswith(".ipynb") else "html"
                return [f"{parsed.feedback_prefix}feedback.{suffix}"]
    if roster is None or roster.platform == CANVAS:
        return []
    names = filter(None, (parse_platform_name(part, "") for part in parts))
    own = next((name.feedback_prefix for name in names if name.platform == MOODLE), "")
    if own:  # Also a group's: Moodle reads its number as the group's, or as a member's if older.
        return [f"{own}/feedback.html"]
    people = row.enrolled if roster.platform == MOODLE else []
    folders = (" ".join(re.findall(r"[^\W_]+", one.name)) + f"_{one.number}" for one in people)
    return [f"{folder}_assignsubmission_file_/feedback.html" for folder in folders]
