"""Carries core's log to the host's, and to a file that only the operator can read."""

import logging
import os
import re
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

from common.log import logger as host_log

from ragbots_core.settings.wechat_host import HostLayout
from ragbots_core.text import redact

_ADDRESS = re.compile(
    # "Write it like ..." introduces an example, which is the fix.
    r"(?P<example>it like \S+)|\b\w{2,10}://[^\s'\"]*[^\s'\".,:;)]|(?<=host=')[^']+|(?<=resolve ')[^']+"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\b[A-Za-z][\w.-]{0,252}:\d{2,5}\b"
)
_FILE_BYTES = 5 * 1024 * 1024


class _HostHandler(logging.Handler):
    def __init__(self, public: bool) -> None:
        super().__init__(logging.WARNING)
        self._public = public

    def emit(self, record: logging.LogRecord) -> None:
        text = redact(record.getMessage())
        if self._public:
            text = _ADDRESS.sub(lambda match: match["example"] or "[address]", text)
        host_log.log(record.levelno, "[RAGFlowChat] %s", text)


class _PrivateFile(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))

    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600))


def connect_logs(layout: HostLayout) -> None:
    """Where chat users can read the host's log, it gets no addresses; ragbots.log has them."""
    log = logging.getLogger("ragbots_core")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(_HostHandler(layout.shows_log))
    try:
        layout.data.mkdir(parents=True, exist_ok=True, mode=0o700)
        private = _PrivateFile(layout.data / "ragbots.log", maxBytes=_FILE_BYTES, backupCount=1)
    except OSError as error:
        log.warning("Cannot write to %s: %s. Let the host's user write there.", layout.data, error.strerror)
        return
    private.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.addHandler(private)
    host_log.info("[RAGFlowChat] The full log is %s", private.baseFilename)
