# An agent gets to the end only if it retries after a rate limit and after a dropped connection.
turns:
  - calls:
      - {name: get_weather, arguments: {city: Oslo}}
    fault: {status: 429, retryAfter: 1s, times: 2}
  - say: "The forecast: ${result}"
    fault: cut
