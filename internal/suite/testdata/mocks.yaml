mocks:
  clock: [{return: 1}, {return: 2}]
  weather: {return: shared}
cases:
  - name: a sequence's last mock repeats
    model: [&clock {calls: [{name: clock}]}, *clock, *clock]
    expect: {calls: [{name: clock, result: 1}, {name: clock, result: 2}, {name: clock, result: 2}]}
  - name: a case's own mocks win
    mocks: {api.clock: {return: null}}
    model: [*clock]
    expect: {calls: [{name: clock, result: null, status: success}]}
  - name: neither they nor a place in a sequence outlive the case
    model: [*clock]
    expect: {calls: [{name: clock, result: 1}]}
  - name: when sees coerced arguments, and has a sequence of its own
    mocks:
      weather:
        - {when: {days: {$gt: 5}}, fail: too far}
        - {when: {days: {$gt: 5}}, return: far}
        - {when: {city: Oslo}, return: cold}
    steps:
      - {tool: weather, params: {city: Oslo}, expect: {result: cold}}
      - {tool: weather, params: {city: Oslo, days: "6"}, expect: {code: tool_error, error: too far}}
      - {tool: weather, params: {city: Rome}, expect: {result: shared}}
      - {tool: weather, params: {city: Rome, days: 7}, expect: {result: far}}
  - name: invalid arguments use up no mock
    mocks: {weather: [{return: 1}, {return: 2}]}
    model:
      - calls: [{name: weather}, {name: weather, arguments: {city: Oslo, days: many}}]
      - calls: [{name: weather, arguments: {city: Oslo}}]
    expect:
      calls:
        - {name: weather, code: invalid_arguments, mocked: false}
        - {name: weather, code: invalid_arguments, error: {$contains: days}}
        - {name: weather, result: 1}
  - name: a hang and a long delay time out
    timeout: 10ms
    mocks: {clock: [{hang: true}, {return: 1, delay: 1h}]}
    model: [*clock, *clock]
    expect: {calls: [{name: clock, code: timeout}, {name: clock, code: timeout}]}
  - name: only what is under real runs
    real: [echo]
    model:
      - calls: [{name: echo, arguments: {message: hi}}, {name: delete_user}]
    expect: {calls: [{name: echo, status: success, mocked: false}, {name: delete_user, code: denied}]}
  - name: real does not outlive its case
    model: [{calls: [{name: echo, arguments: {message: hi}}]}]
    expect: {calls: [{name: echo, code: denied}]}
  - name: a mock wins over real
    real: [echo]
    mocks: {echo: {return: mock}}
    model: [{calls: [{name: echo, arguments: {message: hi}}]}]
    expect: {calls: [{name: echo, result: mock}]}
