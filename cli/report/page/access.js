// Charts and columns of how calls moved their bytes, for a layer or for one file in it.
import {barChart} from '../../page/charts.js';
import {note, panel} from '../../page/dom.js';
import {bytes, sum} from '../../page/format.js';
import {numberColumn} from '../../page/table.js';

const SIZE_LABELS = ['≤ 100 B', '≤ 1 KiB', '≤ 10 KiB', '≤ 100 KiB', '≤ 1 MiB', '≤ 4 MiB',
                     '≤ 10 MiB', '≤ 100 MiB', '≤ 1 GiB', '> 1 GiB'];

/** @param {number[]} reads @param {number[]} writes */
export function readAndWrite(reads, writes) {
    return [{name: 'read', colour: 'read', values: reads},
            {name: 'write', colour: 'write', values: writes}];
}

/**
 * @template Row
 * @param {(row: Row) => Volume & {reads: number, writes: number}} traffic
 * @returns {import('../../page/table.js').Column<Row>[]}
 */
export function transferColumns(traffic) {
    return [
        numberColumn('Reads', row => traffic(row).reads),
        numberColumn('Read', row => traffic(row).bytes_read, bytes),
        numberColumn('Writes', row => traffic(row).writes),
        numberColumn('Written', row => traffic(row).bytes_written, bytes),
    ];
}

/**
 * Bins at the end may be left off.
 * @param {string} title @param {number[]} reads @param {number[]} writes
 */
export function sizesPanel(title, reads, writes) {
    const whole = (/** @type {number[]} */ bins) => SIZE_LABELS.map((_, bin) => bins[bin] || 0);

    return sum(reads) + sum(writes) > 0 && panel(title, barChart(
        {labels: SIZE_LABELS, unit: 'calls', series: readAndWrite(whole(reads), whole(writes))}));
}

/**
 * Each has all calls, the sequential ones and the consecutive ones.
 * @param {string} title @param {number[]} reads @param {number[]} writes
 */
export function patternPanel(title, reads, writes) {
    return reads[0] + writes[0] > 0 && panel(title,
        barChart({labels: ['all', 'sequential', 'consecutive'], unit: 'calls', lies: true,
                  series: readAndWrite(reads, writes)}),
        note('A consecutive call begins where the last ended; a sequential one there or later.'));
}
