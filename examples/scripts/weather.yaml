# tct model examples/scripts/weather.yaml
turns:
  - calls:
      - {name: get_weather, arguments: {city: 北京}}
  - say: "The forecast: ${result}"
