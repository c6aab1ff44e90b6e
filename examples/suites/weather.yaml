# yaml-language-server: $schema=../../docs/suite.schema.json
tools: [../tools/weather]
mocks:
  weather: {return: 北京：晴，25 度}
cases:
  - name: asks for the weather
    user: 北京今天多少度？
    model:
      - calls: [{name: fetch_weather_data, arguments: {city: 北京, days: "1"}}]
      - say: "今天${result}。"
    expect:
      calls:
        - name: fetch_weather_data
          arguments: {city: 北京, days: 1}
          mocked: true
          result: {$contains: 晴}
      answer: {$contains: 25 度}
