# yaml-language-server: $schema=../../docs/suite.schema.json
tools: [../tools/weather, ../tools/report]
cases:
  - name: from two forecasts to a report
    snapshot: true
    steps:
      - {id: oslo, tool: weather, params: {city: oslo, days: 1}}
      - {id: paris, tool: weather, params: {city: paris, days: $oslo.forecast.0.day, unit: $oslo.unit}}
      # This one is async, so the step waits for its task.
      - id: report
        tool: report
        params: {title: Weather, sections: [$oslo.city, $paris.city], delayMs: 0}
        expect: {result: {$regex: "^# Weather"}}
      - tool: generatePatch
        params: {oldText: "# Weather", newText: $report}
        expect: {result: {$contains: "+## 2. Paris"}}
