help_slack:
  en: "In Slack, mention me and then type the command, slash included. In a direct message its word alone will do, such as `new`. Outside threads my slash command works too, such as `/ragbots new`."
  zh: "在 Slack 中，请先 @ 我，再输入带斜杠的命令。私信里只发命令词也可以，例如 `new`。在消息列之外还可以用我的斜杠命令，例如 `/ragbots new`。"
slack_typing:
  en: "In Slack, mention me before the command."
  zh: "在 Slack 中，请先 @ 我再输入命令。"
slack_prompt: {en: "What can you do?", zh: "你能做什么？"}
