import logging

import pytest


@pytest.fixture(autouse=True)
def _logging_restored():
    handlers, level = logging.root.handlers[:], logging.root.level
    yield
    logging.root.handlers[:] = handlers
    logging.root.setLevel(level)
    logging.captureWarnings(False)
    for name in ("ragbots", "ragbots_core"):
        logging.getLogger(name).setLevel(logging.NOTSET)
