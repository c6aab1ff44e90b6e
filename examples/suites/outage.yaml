# yaml-language-server: $schema=../../docs/suite.schema.json
tools: [../tools/weather]
cases:
  - name: survives an outage
    mocks:
      weather:
        - {fail: upstream answered 500, retryable: true}
        - {return: sunny, delay: 20ms}
    user: How is the weather in Oslo?
    model:
      - calls: [{name: weather, arguments: {city: Oslo}}]
      - calls: [{name: weather, arguments: {city: Oslo}}]
      - say: It is ${result}.
    expect:
      calls:
        - {name: weather, status: error, error: {$contains: "500"}}
        - {name: weather, status: success}
      answer: It is sunny.

  - name: gives up on a service that hangs
    timeout: 50ms
    mocks:
      weather: {hang: true}
    model:
      - calls: [{name: weather, arguments: {city: Oslo}}]
      - say: "No forecast: ${result}"
    expect:
      calls: [{name: weather, code: timeout}]
      answer: {$contains: did not finish}
