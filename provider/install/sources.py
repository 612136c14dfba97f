"""Where packages come from, in pip's words and in uv's."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

NO_INDEX = "UV_NO_INDEX"  # uv has only the option, which `Uv.options` makes of this
# pip's setting, uv's variable, and what uv puts between the items of a list.
_TRANSLATIONS = (
    ("index-url", "UV_DEFAULT_INDEX", None),
    ("extra-index-url", "UV_INDEX", " "),
    ("find-links", "UV_FIND_LINKS", ","),
    ("no-index", NO_INDEX, None),
    ("trusted-host", "UV_INSECURE_HOST", " "),
    ("cert", "SSL_CERT_FILE", None),
    ("client-cert", "SSL_CLIENT_CERT", None),
    ("proxy", "HTTP_PROXY", None),
    ("proxy", "HTTPS_PROXY", None),
    ("timeout", "UV_HTTP_TIMEOUT", None),
    ("retries", "UV_HTTP_RETRIES", None),
)
_RISING_PRECEDENCE = ("global", "install", ":env:")


class Sources(NamedTuple):
    """With a `saved` folder, nothing is fetched. `index_url` is searched as well as the usual one.

    Addresses go in variables, which keep their passwords off the command line.
    """

    saved: Path | None = None
    index_url: str = ""
    proxy: Mapping[str, str] = MappingProxyType({})

    @property
    def options(self) -> list[str]:
        """pip and uv share these. Only wheels, as users have no compiler."""
        offline = ["--no-index", "--find-links", self.saved.as_uri()] if self.saved else []
        return ["--only-binary=:all:", *offline]

    @property
    def pip_variables(self) -> dict[str, str]:
        index = {"PIP_EXTRA_INDEX_URL": self.index_url} if self.index_url else {}
        quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"}
        return {**quiet, "PIP_REQUIRE_VIRTUALENV": "0", **self.proxy, **index}

    def uv_variables(self, pip_config_list: Iterable[str]) -> dict[str, str]:
        """uv reads none of pip's settings, on which a company's network may depend.

        pip must have had `pip_variables`, so that its list holds our index too.
        """
        settings = _pip_settings(pip_config_list)
        variables = {
            variable: separator.join(text.split()) if separator else text
            for name, variable, separator in _TRANSLATIONS
            if (text := settings.get(name))
        }
        return {**variables, **self.proxy}


def _pip_settings(lines: Iterable[str]) -> dict[str, str]:
    """Each line is like global.index-url='ADDRESS'."""
    pairs = [line.partition("=") for line in lines]
    return {
        key.removeprefix(f"{section}."): ast.literal_eval(quoted)
        for section in _RISING_PRECEDENCE
        for key, _, quoted in pairs
        if key.startswith(f"{section}.")
    }
