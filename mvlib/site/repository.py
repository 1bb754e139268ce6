"""The addresses that follow from the one setting, ``repository.url`` in ``_config.yml``."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Repository:
    """The project's home on GitHub."""

    owner: str
    name: str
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
        return cls(match[1], match[2], branch)

    @property
    def url(self) -> str:
        """Return the address of the repository's own page."""
        return f"https://github.com/{self.owner}/{self.name}"

    def page_url(self, page: str) -> str:
        """Return the address at which GitHub Pages serves `page`."""
        host = f"{self.owner.lower()}.github.io"
        folder = "" if self.name.lower() == host else f"/{self.name}"
        return f"https://{host}{folder}/{page}.html"
