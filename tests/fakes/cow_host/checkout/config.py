import os

available_setting = {"agent_workspace", "appdata_dir", "plugin_trigger_prefix", "dingtalk_card_enabled"}


class Config(dict):
    def get(self, key, default=None):
        if key not in available_setting:  # as 1.7.6 does
            raise Exception(f"key {key} not in available_setting")
        return super().get(key, default)


config = Config()


def conf():
    return config


def get_root():
    return os.path.dirname(os.path.abspath(__file__))
