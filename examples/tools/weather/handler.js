const { createHash } = require("node:crypto");

const CITIES = [
  { en: "Beijing", zh: "北京", celsius: 14 },
  { en: "Shanghai", zh: "上海", celsius: 18 },
  { en: "Guangzhou", zh: "广州", celsius: 24 },
  { en: "Shenzhen", zh: "深圳", celsius: 24 },
  { en: "Hangzhou", zh: "杭州", celsius: 18 },
  { en: "Chengdu", zh: "成都", celsius: 17 },
  { en: "Tokyo", zh: "东京", celsius: 16 },
  { en: "London", zh: "伦敦", celsius: 12 },
  { en: "Paris", zh: "巴黎", celsius: 13 },
  { en: "Oslo", zh: "奥斯陆", celsius: 8 },
  { en: "New York", zh: "纽约", celsius: 13 },
  { en: "Sydney", zh: "悉尼", celsius: 19 },
];
const SKIES = { en: ["sunny", "cloudy", "overcast", "light rain"], zh: ["晴", "多云", "阴", "小雨"] };
const NOTE = { en: "Made-up data, for testing only.", zh: "虚构数据，仅供测试。" };

/**
 * Answers in the language of the city's name. The same arguments always give the same forecast.
 * @param {{city: string, days?: number, unit?: "celsius" | "fahrenheit"}} args
 */
module.exports = async function ({ city, days = 3, unit = "celsius" }) {
  const name = city.trim().replace(/市$/, "").toLowerCase();
  const place = CITIES.find(({ en, zh }) => name === en.toLowerCase() || name === zh);
  if (!place) {
    const known = CITIES.map(({ en, zh }) => `${en} (${zh})`).join(", ");
    return { error: `There is no weather for "${city}". Try one of: ${known}.`, code: "unknown_city" };
  }
  const language = name === place.zh ? "zh" : "en";
  const inUnit = (/** @type {number} */ celsius) => (unit === "fahrenheit" ? Math.round(celsius * 1.8 + 32) : celsius);
  const forecast = Array.from({ length: days }, (_, day) => {
    const [sky, warmth, chill] = createHash("sha256").update(`${place.en} ${day}`).digest();
    return {
      day: day + 1,
      sky: SKIES[language][sky % SKIES[language].length],
      high: inUnit(place.celsius + 1 + (warmth % 6)),
      low: inUnit(place.celsius - 1 - (chill % 6)),
    };
  });
  return { city: place[language], unit, forecast, note: NOTE[language] };
};
