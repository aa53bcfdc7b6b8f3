// Numbers as people read them: three digits and a unit.

/** @param {number} value */
function threeDigits(value) {
    return value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

const GROUPED = new Intl.NumberFormat('en-US');

/** @param {number | bigint} value */
export function count(value) {
    return GROUPED.format(value);
}

/** @param {number} value @param {string} noun */
export function counted(value, noun, plural = `${noun}s`) {
    return `${count(value)} ${value === 1 ? noun : plural}`;
}

/** @param {number} value */
export function bytes(value) {
    const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
    let unit = 0;

    for (; value >= 1023.5 && unit < units.length - 1; unit++)
        value /= 1024;
    return `${unit ? threeDigits(value) : Math.round(value)} ${units[unit]}`;
}

/** @param {number} value @returns {string} */
export function seconds(value) {
    if (value <= 0)
        return value < 0 ? `-${seconds(-value)}` : '0 s';
    if (value >= 999.5)
        return `${count(Math.round(value))} s`;
    if (value >= 0.9995)
        return `${threeDigits(value)} s`;
    if (value >= 0.9995e-3)
        return `${threeDigits(value * 1e3)} ms`;
    return value >= 0.9995e-6 ? `${threeDigits(value * 1e6)} µs` : `${Math.round(value * 1e9)} ns`;
}

const THREE_DIGITS = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});

/** @param {number} value */
export function hours(value) {
    return value >= 100 ? count(Math.round(value)) : THREE_DIGITS.format(value);
}

/** @param {number} share */
export function percent(share) {
    return share > 0 && share < 0.001 ? '<0.1%' : `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
}

/**
 * In UTC, so that all who are sent the page read the same.
 * @param {number} unixSeconds
 */
export function moment(unixSeconds) {
    const date = new Date(unixSeconds * 1000);

    return unixSeconds > 0 && date.getTime() ?
        date.toISOString().replace('T', ' ').replace(/\..*/, ' UTC') : 'unknown';
}

/** @param {number} unit an enum stats_unit @param {number | string} value */
export function counterValue(unit, value) {
    switch (unit) {
    case 1:
        return bytes(Number(value));
    case 2:
        return seconds(Number(value) / 1e9);
    case 3:
        return Number(value) ? moment(Number(value) / 1e9) : 'never';
    default:
        return count(BigInt(value));
    }
}

/**
 * A label on an axis needs no zeros after its point.
 * @param {string} text
 */
export function terse(text) {
    return text.replace(/\.0+\b|(\.\d*[1-9])0+\b/, '$1');
}

/**
 * The least round step that covers a span in so many steps.
 * @param {number} span @param {number} steps
 */
export function roundStep(span, steps) {
    const power = 10 ** Math.floor(Math.log10(span / steps));

    return power * ([1, 2, 5].find(factor => factor * power * steps >= span) || 10);
}

/**
 * The same for bytes: the step is round in the unit that labels it, such as GiB, and at least 1.
 * @param {number} span @param {number} steps
 */
export function roundBytesStep(span, steps) {
    const unit = 1024 ** Math.floor(Math.log2(span) / 10);

    return Math.max(roundStep(span / unit, steps) * unit, 1);
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
    return Math.min(Math.max(value, least), most);
}

/** @param {number[]} values */
export function sum(values) {
    return values.reduce((total, value) => total + value, 0);
}

/** @param {number[]} values none is negative */
export function largest(values) {
    return values.reduce((most, value) => Math.max(most, value), 0);
}
