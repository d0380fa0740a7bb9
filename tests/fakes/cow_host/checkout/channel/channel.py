class Channel:
    """Subclasses give `send`, `build_reply_content` (the host's model) and `build_voice_to_text`."""

    channel_type = ""
