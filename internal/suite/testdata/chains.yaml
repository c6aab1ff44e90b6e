mocks:
  weather: {return: {days: [{high: 25}], none: null, text: $$x}}
  clock: {return: ok}
cases:
  - name: references keep their type at any depth
    steps:
      - {tool: api.weather, params: {city: Oslo}}
      - {id: second-try, tool: weather, params: {city: Oslo}}
      - tool: clock
        params:
          deep: [{high: $api.weather.days.0.high}, "$second-try.days[0]"]
          none: $second-try.none
          text: [$second-try.text, $5, $$second-try, a$$b, $, costs $x]
        expect:
          arguments:
            $exact: {deep: [{high: 25}, {high: 25}], none: null, text: [$$x, $5, $second-try, a$b, $, costs $x]}
  - name: an expected failure lets the chain go on
    steps:
      - {tool: weather, expect: {status: error}}
      - {tool: clock}
    expect: {count: 2}
  - name: a step waits for its task
    steps:
      - {tool: testAsyncTask, params: {duration: 0.01}, expect: {result: {type: {$absent: true}}, mocked: false}}
      - {tool: testAsyncTask, params: {duration: 0.01, shouldFail: true}, expect: {status: error}}
  - name: a task is held to the time limit
    timeout: 20ms
    steps: [{tool: testAsyncTask, params: {duration: 60}, expect: {code: timeout}}]
