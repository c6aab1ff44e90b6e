# yaml-language-server: $schema=../../docs/suite.schema.json
tools: [../tools/weather]
mocks:
  weather: {return: sunny}
cases:
  # Without "code: denied" this case would fail. Either way, nothing is cancelled.
  - name: a wrong tool is caught, and does not run
    user: How is the weather in Oslo?
    model:
      - calls: [{name: cancelTask, arguments: {taskId: oslo}}]
      - calls: [{name: weather, arguments: {city: Oslo}}]
    expect:
      calls:
        - {name: cancelTask, code: denied}
        - {name: weather, status: success}

  - name: each bad decision gets an answer that a model can act on
    model:
      - calls: [{name: fetch_wether_data, arguments: {city: Oslo}}]
      - calls: [{name: weather, arguments: {days: many}}]
      - calls: [{name: weather, arguments: '{"city": "Os'}]
    expect:
      calls:
        - {name: fetch_wether_data, code: unknown_tool, error: {$contains: fetch_weather_data}}
        - {name: weather, code: invalid_arguments, error: {$contains: city}}
        - {name: weather, code: malformed}
      never: [cancelTask]
