# yaml-language-server: $schema=../../docs/suite.schema.json
tools: [../tools/weather]
cases:
  - name: sends each result back under its own id
    agent: [node, agent.js]
    user: Is it warmer in Oslo or in 北京?
    mocks:
      weather:
        - {when: {city: Oslo}, return: "Oslo: snow, -3 °C"}
        - {when: {city: 北京}, return: "北京: sunny, 25 °C"}
    model:
      - calls:
          - {name: fetch_weather_data, arguments: {city: Oslo}}
          - {name: fetch_weather_data, arguments: {city: 北京}}
      - say: It is warmer in 北京.
    expect:
      calls:
        - {name: fetch_weather_data, arguments: {city: Oslo}, result: {$contains: snow}}
        - {name: fetch_weather_data, arguments: {city: 北京}, result: {$contains: sunny}}
      answer: It is warmer in 北京.

  - name: tells the model that a tool failed
    agent: [node, agent.js]
    user: How is the weather in Oslo?
    mocks:
      weather: {fail: the station is offline}
    model:
      - calls: [{name: fetch_weather_data, arguments: {city: Oslo}}]
      - say: "No forecast: ${result}"
    expect:
      calls: [{name: fetch_weather_data}]
      answer: {$contains: the station is offline}
