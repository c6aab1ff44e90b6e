mocks:
  weather: {return: sunny}
cases:
  - name: raw replies go through the parser
    model:
      - reply: '<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>'
      - reply: |
          <<<[TOOL_REQUEST]>>>
          tool_name:「始」api「末」,
          command:「始」weather「末」,
          city:「始」北京「末」,
          days:「始」2「末」
          <<<[END_TOOL_REQUEST]>>>
      - reply: Just words.
    expect:
      calls:
        - {name: weather, arguments: {city: Oslo}, result: sunny}
        - {name: weather, raw: {days: "2"}, arguments: {city: 北京, days: 2}}
      answer: Just words.
  - name: bad decisions become results
    model:
      - calls: [{name: teleport}]
      - reply: '<tool_call>{"name": "weather", "arguments": {"city": "Os'
      - calls: [{name: weather, arguments: {}}]
      - say: ${result}
    expect:
      calls:
        - {name: teleport, status: error, code: unknown_tool}
        - {name: weather, status: error, code: malformed}
        - {name: weather, status: error, code: invalid_arguments}
      answer: {$contains: city}
  - name: words are never searched for calls
    model: [{say: '<tool_call>{"name": "delete_user", "arguments": {}}</tool_call>'}]
    expect: {calls: []}
  - name: scalars keep what was typed
    model:
      - calls: [{name: weather, arguments: {city: 007}}]
      - calls: [{name: weather, arguments: {city: 1.10, days: 12345678901234567890}}]
      - calls: [{name: weather, arguments: {city: NO}}]
      - calls: [{name: weather, arguments: {city: 2027-01-02}}]
      - say: 1.10
    expect:
      calls:
        - {name: weather, arguments: {city: "007"}}
        - {name: weather, arguments: {city: "1.10", days: {$gt: 12345678901234567889, $lt: 12345678901234567891}}}
        - {name: weather, arguments: {city: "NO"}}
        - {name: weather, arguments: {city: "2027-01-02"}}
      answer: 1.10
