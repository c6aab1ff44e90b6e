# For an agent that reads calls from the model's text, and answers them in a user message.
turns:
  - reply: |
      <<<[TOOL_REQUEST]>>>
      tool_name:「始」get_weather「末」,
      city:「始」北京「末」
      <<<[END_TOOL_REQUEST]>>>
  - say: "The tool said: ${result}"
