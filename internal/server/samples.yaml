# The Parser tab's menu. A sample with a code shows that fault; any other is ready to run.
- name: [VCP, VCP]
  text: |
    Let me look at the project's layout first. 我先看一下项目的目录结构。

    <<<[TOOL_REQUEST]>>>
    tool_name:「始」directory-tree「末」,
    command:「始」generateTree「末」,
    path:「始」.「末」,
    maxDepth:「始」2「末」,
    showFiles:「始」true「末」
    <<<[END_TOOL_REQUEST]>>>
- name: [OpenAI Chat, OpenAI Chat]
  text: |
    {"choices": [{"finish_reason": "tool_calls", "message": {
      "role": "assistant",
      "tool_calls": [{"id": "call_1", "type": "function", "function": {
        "name": "generateTree",
        "arguments": "{\"path\": \".\", \"maxDepth\": 2}"
      }}]
    }}]}
- name: [OpenAI Chat stream, OpenAI Chat 流]
  text: |
    data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_1","function":{"name":"generateTree","arguments":"{\"pa"}}]}}]}

    data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"th\": \".\"}"}}]}}]}

    data: {"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}

    data: [DONE]
- name: [OpenAI Responses, OpenAI Responses]
  text: |
    {"object": "response", "status": "completed", "output": [
      {"type": "function_call", "call_id": "call_1", "name": "generateTree", "arguments": "{\"path\": \".\"}"}
    ]}
- name: [Anthropic, Anthropic]
  text: |
    {"type": "message", "role": "assistant", "stop_reason": "tool_use", "content": [
      {"type": "text", "text": "Let me look."},
      {"type": "tool_use", "id": "toolu_1", "name": "generateTree", "input": {"path": ".", "maxDepth": 2}}
    ]}
- name: [Gemini, Gemini]
  text: |
    {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [
      {"functionCall": {"name": "generateTree", "args": {"path": "."}}}
    ]}}]}
- name: [Ollama, Ollama]
  text: |
    {"done": true, "message": {"role": "assistant", "content": "", "tool_calls": [
      {"function": {"name": "generateTree", "arguments": {"path": "."}}}
    ]}}
- name: [MCP, MCP]
  text: |
    {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
     "params": {"name": "generateTree", "arguments": {"path": "."}}}
- name: [Hermes, Hermes]
  text: |
    <tool_call>
    {"name": "generateTree", "arguments": {"path": ".", "maxDepth": 2}}
    </tool_call>
- name: [Qwen3-Coder, Qwen3-Coder]
  text: |
    <tool_call>
    <function=generateTree>
    <parameter=path>
    .
    </parameter>
    <parameter=showFiles>
    False
    </parameter>
    </function>
    </tool_call>
- name: [GLM, GLM]
  text: |
    <tool_call>generateTree
    <arg_key>path</arg_key>
    <arg_value>.</arg_value>
    <arg_key>maxDepth</arg_key>
    <arg_value>2</arg_value>
    </tool_call>
- name: [DeepSeek, DeepSeek]
  text: |
    <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>generateTree<｜tool▁sep｜>{"path": "."}<｜tool▁call▁end｜><｜tool▁calls▁end｜>
- name: [DeepSeek DSML, DeepSeek DSML]
  text: |
    <｜DSML｜function_calls>
    <｜DSML｜invoke name="generateTree">
    <｜DSML｜parameter name="path" string="true">.</｜DSML｜parameter>
    <｜DSML｜parameter name="maxDepth" string="false">2</｜DSML｜parameter>
    </｜DSML｜invoke>
    </｜DSML｜function_calls>
- name: [Mistral, Mistral]
  text: |
    [TOOL_CALLS]generateTree[ARGS]{"path": "."}
- name: [Harmony, Harmony]
  text: |
    <|channel|>analysis<|message|>The layout comes first.<|end|>
    <|start|>assistant<|channel|>commentary to=functions.generateTree <|constrain|>json<|message|>{"path": "."}<|call|>
- name: [Kimi, Kimi]
  text: |
    <|tool_calls_section_begin|><|tool_call_begin|>functions.generateTree:0<|tool_call_argument_begin|>{"path": "."}<|tool_call_end|><|tool_calls_section_end|>
- name: [Llama, Llama]
  text: |
    [generateTree(path='.', maxDepth=2, showFiles=False)]

- name: [Cut off by the token limit, 被长度上限截断]
  code: truncated
  text: |
    {"choices": [{"finish_reason": "length", "message": {"role": "assistant", "tool_calls": [
      {"id": "call_1", "function": {"name": "generateTree", "arguments": "{\"path\": \".\"}"}},
      {"id": "call_2", "function": {"name": "formatJson", "arguments": "{\"text\": \"[1, 2"}}
    ]}}]}
- name: [Broken JSON, JSON 有误]
  code: invalid-json
  text: |
    <tool_call>
    {"name": "generatePatch", "arguments": {"oldText": "say "yes"", "newText": "say no"}}
    </tool_call>
- name: [A call inside reasoning, 调用写在思考过程中]
  code: in-reasoning
  text: |
    <think>
    The layout would help.
    <tool_call>
    {"name": "generateTree", "arguments": {"path": "."}}
    </tool_call>
    </think>
- name: [A misspelt name, 名称拼写错误]
  code: unknown-method
  text: |
    <<<[TOOL_REQUEST]>>>
    tool_name:「始」directory-tree「末」,
    command:「始」generateTre「末」,
    path:「始」.「末」
    <<<[END_TOOL_REQUEST]>>>
- name: [Wrong arguments, 参数有误]
  code: invalid-argument
  text: |
    <tool_call>
    {"name": "generateTree", "arguments": {"pth": ".", "maxDepth": "two", "filterMode": "None"}}
    </tool_call>
- name: [A VCP value left open, VCP 值没有闭合]
  code: unclosed-value
  text: |
    <<<[TOOL_REQUEST]>>>
    tool_name:「始」directory-tree「末」,
    command:「始」generateTree「末」,
    path:「始」.,
    maxDepth:「始」2「末」
    <<<[END_TOOL_REQUEST]>>>
- name: [A VCP block in a code fence, VCP 调用写在代码块中]
  code: in-code-fence
  text: |
    ```
    <<<[TOOL_REQUEST]>>>
    tool_name:「始」echo「末」,
    command:「始」echo「末」,
    message:「始」hello「末」
    <<<[END_TOOL_REQUEST]>>>
    ```
- name: [VCP runtimes disagree, VCP 运行时的理解不同]
  code: aio-differs
  text: |
    <<<[TOOL_REQUEST]>>>
    tool_name:「始」echo「末」,
    command:「始」echo「末」,
    message:「始」\\nas\share <think>draft</think>「末」,
    sha256:「始」ab12「末」
    <<<[END_TOOL_REQUEST]>>>
- name: [A call with no result, 调用没有结果]
  code: unanswered-call
  text: |
    {"messages": [
      {"role": "user", "content": "What is in docs and web?"},
      {"role": "assistant", "tool_calls": [
        {"id": "call_1", "function": {"name": "generateTree", "arguments": "{\"path\": \"docs\"}"}},
        {"id": "call_2", "function": {"name": "generateTree", "arguments": "{\"path\": \"web\"}"}}
      ]},
      {"role": "tool", "tool_call_id": "call_1", "content": "docs"},
      {"role": "user", "content": "Well?"}
    ]}
- name: [A result with no call, 结果没有对应的调用]
  code: orphan-result
  text: |
    {"messages": [
      {"role": "assistant", "content": [{"type": "text", "text": "Noted."}]},
      {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_9", "content": "docs"}]}
    ]}
- name: [A repeated id, ID 重复]
  code: duplicate-id
  text: |
    {"role": "assistant", "tool_calls": [
      {"id": "call_1", "function": {"name": "generateTree", "arguments": "{\"path\": \"docs\"}"}},
      {"id": "call_1", "function": {"name": "generateTree", "arguments": "{\"path\": \"web\"}"}}
    ]}
