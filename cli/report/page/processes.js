// The sections on processes, phases, epochs and the program's own counters.
import {barChart} from '../../page/charts.js';
import {bar, card, make, note} from '../../page/dom.js';
import {bytes, count, counterValue, largest, seconds} from '../../page/format.js';
import {listTable, numberColumn, pathColumn, textColumn} from '../../page/table.js';

const MOST_CHARTED_EPOCHS = 200;

/** @param {Process} process */
function endingWords({ending, status, signal}) {
    return ['not seen', `exit ${status}`, signal ? `SIG${signal}` : `signal ${status}`,
            'still running', 'MPI_Finalize'][ending === undefined ? 0 : ending] || 'not seen';
}

/** @param {number} runSeconds @returns {import('../../page/table.js').Column<Process>[]} */
function lifeColumns(runSeconds) {
    const life = (/** @type {Process} */ {start = 0, end}) =>
        bar([[start / runSeconds, ''], [((end || runSeconds) - start) / runSeconds, 'read']],
            `from ${seconds(start)} to ${end ? seconds(end) : 'an unknown time'}`);

    return [
        textColumn('Process', row => row.name || ''),
        numberColumn('Parent', row => row.parent || 0, pid => pid ? `${pid}` : '–'),
        textColumn('Command', row => row.command || '', 'wide'),
        {title: 'Ended', style: 'left', value: endingWords,
         show: row => make('span', row.status ? 'alarm' : '', endingWords(row))},
        {title: 'Life', style: '', value: row => row.start || 0, show: life},
    ];
}

/** @param {Report} report */
export function processesSection({processes, summary}) {
    const hasProcesses = summary.processes.total > 0;
    const mostTime = largest(processes.rows.map(row => row.io_time));
    /** @type {import('../../page/table.js').Column<Process>[]} */
    const columns = [
        numberColumn('Rank', row => row.rank, rank => rank < 0 ? '–' : `${rank}`),
        ...hasProcesses ? lifeColumns(summary.run_time) : [],
        numberColumn('Read', row => row.bytes_read, bytes),
        numberColumn('Written', row => row.bytes_written, bytes),
        numberColumn('I/O time', row => row.io_time, seconds),
    ];

    if (!hasProcesses)
        columns.push({title: 'Beside the slowest', style: '', value: row => row.io_time,
                      show: row => bar([[row.io_time / mostTime, 'meta']])});

    return [processes.total > 0 && card('',
        listTable('processes', processes, columns,
                  {sort: 'I/O time', searches: summary.processes.total > 15}),
        summary.ranks > 1 && note('Files that were merged over all ranks are in no row.' +
            (hasProcesses ? '' : ' The log does not say how its ranks ended.')))];
}

/** @param {Report} report */
export function phasesSection({summary: {phases, phase_count}}) {
    return [phase_count > 0 && card('', listTable('phases', {total: phase_count, rows: phases}, [
        textColumn('Phase', row => row.name),
        textColumn('Within', row => row.within || ''),
        numberColumn('Count', row => row.count),
        numberColumn('Time', row => row.time, seconds),
        numberColumn('Stall', row => row.stall_time, seconds),
        numberColumn('Read', row => row.bytes_read, bytes),
        numberColumn('Written', row => row.bytes_written, bytes),
        textColumn('First finding', row => row.findings.length ? row.findings[0].message : ''),
        pathColumn('Busiest file',
                   row => row.busiest_files.length ? row.busiest_files[0].path : ''),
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
