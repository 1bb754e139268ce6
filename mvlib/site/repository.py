"""The addresses that follow from the one setting, ``repository.url`` in ``_config.yml``."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Repository:
    """The project's home on GitHub, and the folder in which GitHub Pages serves its `site`."""

    url: str
    site: str
    branch: str

    @classmethod
    def from_setting(cls, url: str | None, branch: str = "main") -> "Repository | None":
        """Read the setting; an empty one gives None."""
        if not url:
            return None
        match = re.fullmatch(r"https://github\.com/([\w.-]+)/([\w.-]+?)(?:\.git)?/?", url.strip())
        if match is None:
            raise ValueError(
                "repository.url in _config.yml must be empty or https://github.com/OWNER/NAME "
                f"(Colab opens notebooks only from there), got {url!r}."
            )
        owner, name = match.groups()
        host = f"{owner.lower()}.github.io"
        folder = "" if name.lower() == host else f"/{name}"
        return cls(f"https://github.com/{owner}/{name}", f"https://{host}{folder}/", branch)
