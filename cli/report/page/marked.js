// The sections on what the program marked: phases, epochs and its own counters.
import {barChart} from '../../page/charts.js';
import {card, make, note} from '../../page/dom.js';
import {bytes, count, counterValue, seconds} from '../../page/format.js';
import {listTable, numberColumn, textColumn, volumeColumns} from '../../page/table.js';

const MOST_CHARTED_EPOCHS = 200;

/** @param {Report} report @param {import('./tree.js').FileTree} tree */
export function phasesSection({summary: {phases, phase_count}}, tree) {
    return [phase_count > 0 && card('', listTable('phases', {total: phase_count, rows: phases}, [
        textColumn('Phase', row => row.name),
        textColumn('Within', row => row.within || ''),
        numberColumn('Count', row => row.count),
        numberColumn('Time', row => row.time, seconds),
        numberColumn('Stall', row => row.stall_time, seconds),
        ...volumeColumns(),
        textColumn('First finding', row => row.findings.length ? row.findings[0].message : ''),
        tree.pathColumn('Busiest file', row => row.busiest_files[0]?.path || ''),
    ], {sort: 'Time'}), note('Each includes the phases inside it.'))];
}

/** @param {Epoch[]} epochs */
function epochChart(epochs) {
    return barChart({
        labels: epochs.map(epoch => `${epoch.number} ${epoch.name || ''}`),
        unit: 'seconds', valueTitle: 'time', labelTitle: 'epoch', stacks: true,
        series: [
            {name: 'I/O', colour: 'write', values: epochs.map(epoch => epoch.io_time)},
            {name: 'the rest', colour: 'other',
             values: epochs.map(epoch => Math.max(epoch.run_time - epoch.io_time, 0))},
        ],
    });
}

/** @param {Report} report */
export function epochsSection({epochs}) {
    return [epochs.total > 0 && card('',
        epochChart(epochs.rows.slice(0, MOST_CHARTED_EPOCHS)),
        epochs.rows.length > MOST_CHARTED_EPOCHS &&
            note(`The chart has the first ${MOST_CHARTED_EPOCHS} of ${count(epochs.total)}.`),
        listTable('epochs', epochs, [
            numberColumn('Epoch', row => row.number),
            textColumn('Name', row => row.name || ''),
            numberColumn('Start', row => row.start, seconds),
            numberColumn('Length', row => row.run_time, seconds),
            numberColumn('I/O time', row => row.io_time, seconds),
            numberColumn('Files', row => row.total.files),
            numberColumn('Read', row => row.total.bytes_read, bytes),
            numberColumn('Written', row => row.total.bytes_written, bytes),
            textColumn('First finding', row => row.finding, 'wide'),
            textColumn('Log', row => row.log),
        ], {sort: 'Epoch', ascends: true}))];
}

/** @param {Report} report */
export function countersSection({counters}) {
    return [counters.total > 0 && card('', listTable('own counters', counters, [
        textColumn('Node', row => row.node),
        textColumn('Counter', row => row.name),
        {title: 'Value', style: '', value: row => Number(row.value),
         show: row => make('span', {title: row.value}, counterValue(row.unit, row.value))},
        textColumn('Meaning', row => row.help || '', 'wide'),
    ]), note("The program's own, merged over its processes."))];
}
