import logging

logger = logging.getLogger("log")
logger.propagate = False
logger.setLevel(logging.INFO)
logger.addHandler(logging.FileHandler("run.log", encoding="utf-8"))
