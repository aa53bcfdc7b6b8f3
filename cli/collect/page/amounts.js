// How each amount is shown: its rate, its total and its history.
import {make} from '../../page/dom.js';
import {bytes, count, largest, percent, seconds} from '../../page/format.js';

/** @param {number} value */
function calls(value) {
    return value > 0 && value < 0.5 ? '<1' : count(Math.round(value));
}

/**
 * `column` heads the rate in a table, and `title` its tile.
 * @type {Record<Amount, {column: string, title: string, colour: string,
 *                        rate: (value: number) => string, total: (value: number) => string}>}
 */
export const AMOUNTS = {
    metadata: {column: 'Metadata/s', title: 'Metadata calls', colour: 'meta',
               rate: calls, total: calls},
    read: {column: 'Read/s', title: 'Read', colour: 'read', rate: bytes, total: bytes},
    written: {column: 'Written/s', title: 'Written', colour: 'write', rate: bytes, total: bytes},
    calls: {column: 'Calls/s', title: 'Opens, reads and writes', colour: 'other',
            rate: calls, total: calls},
    stall: {column: 'Stall', title: 'Stall', colour: 'alarm',
            rate: value => value ? percent(value) : '–', total: seconds},
};

export const AMOUNT_NAMES = /** @type {Amount[]} */ (Object.keys(AMOUNTS));

/**
 * Bars for the last samples, of which the highest fills the height.
 * @param {LiveRow} row @param {Amount} amount
 */
export function sparkline(row, amount) {
    const peak = largest(row.history[amount]);
    const line = make('span', {class: 'spark', 'aria-hidden': 'true'},
                      ...row.history[amount].map(rate => {
                          const sample = make('span', '');

                          sample.style.height = rate > 0 ? `max(${100 * rate / peak}%, 1px)` : '0';
                          return sample;
                      }));

    line.style.color = `var(--${AMOUNTS[amount].colour})`;
    return line;
}

/**
 * A job without an observer sends no stall, which must not read as a job that has none.
 * @param {LiveRow} row @param {Amount} amount
 */
export function meter(row, amount) {
    const {rate, total} = AMOUNTS[amount];
    const sum = amount === 'stall' && !row.totals.stall ? 'none seen; it takes iotree run' :
        `${total(row.totals[amount])} in all`;

    return make('div', '', `${rate(row.rates[amount])}${amount === 'stall' ? '' : '/s'}`,
                sparkline(row, amount), make('div', 'note', sum));
}
