// Formats numbers and times for display.

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_BY_UNIT = [["year", 31_536_000], ["month", 2_592_000], ["day", 86_400], ["hour", 3_600], ["minute", 60]];

/** @param {number} value */
export const formatInteger = (value) => value.toLocaleString("en", { maximumFractionDigits: 0 });

/** Rounds to two significant digits. @param {number} value */
export const formatApproximate = (value) => value.toLocaleString("en", { maximumSignificantDigits: 2 });

/** @param {number} count @param {string} noun */
export const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Formats a rate in the shortest period that has about one item or more. @param {number} itemsPerDay */
export function formatRate(itemsPerDay) {
  const [days, period] = itemsPerDay >= 0.95 ? [1, "day"] : itemsPerDay >= 0.135 ? [7, "week"] : itemsPerDay >= 0.032 ? [30, "month"] : [365, "year"];
  return itemsPerDay * days < 0.95 ? "less than 1 per year" : `${formatApproximate(Math.round(itemsPerDay * days))} per ${period}`;
}

/** @param {string} isoTimestamp */
export function formatRelativeTime(isoTimestamp) {
  const seconds = (Date.parse(isoTimestamp) - Date.now()) / 1000;
  const unit = SECONDS_BY_UNIT.find(([, unitSeconds]) => Math.abs(seconds) >= unitSeconds);
  return unit ? new Intl.RelativeTimeFormat("en").format(Math.trunc(seconds / unit[1]), unit[0]) : seconds > 5 ? "in a moment" : "just now";
}
