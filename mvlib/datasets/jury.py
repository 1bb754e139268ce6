"""The answers of 25 open-weight language models to the test questions of GSM8K."""

import numpy as np
from numpy.typing import NDArray

from mvlib._files import PathLike
from mvlib.datasets.catalogue import DataFile, Entry
from mvlib.datasets.download import CHECKSUMS
from mvlib.datasets.loading import load_files

_SOURCE = (
    "https://raw.githubusercontent.com/WildEval/ZeroEval/"
    "8c1485edf12c6efb5f69135a562927c5ad484059/result_dirs/gsm/"
)
_PATHS = [path for path in CHECKSUMS if path.startswith("zeroeval-gsm/")]
_N_QUESTIONS = 1319
Texts = NDArray[np.str_]


def load_jury(*, folder: PathLike | None = None) -> tuple[dict[str, Texts], Texts]:
    """Return each model's answers to 1,319 questions by its name, and the true answers.

    The questions are those of Cobbe et al. (2021), and the replies were collected by Lin (2024).
    An answer is the first number in a reply's last field "answer", or else a blank. The 76 MB are
    found or downloaded as in :func:`load_dataset`.

    Parameters
    ----------
    folder : path, optional
        A folder of data files. The default is the environment variable ``MVLIB_DATA``.
    """
    names = {path: path.split("/")[1] for path in _PATHS}
    files = tuple(DataFile(path, _N_QUESTIONS, (_SOURCE + name,)) for path, name in names.items())
    entry = Entry("The jury", _N_QUESTIONS, len(files), 0, "Lin, 2024", files, "replies")
    parts = dict(zip(names.values(), load_files(entry, folder), strict=True))
    answers = {name.removesuffix(".json"): part["X"] for name, part in parts.items()}
    return answers, next(iter(parts.values()))["y"]
