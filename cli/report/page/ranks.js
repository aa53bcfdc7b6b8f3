// The section on processes and ranks, with the files that all ranks share.
import {bar, card, make, note} from '../../page/dom.js';
import {bytes, count, largest, seconds} from '../../page/format.js';
import {FEW_ROWS, listTable, numberColumn, textColumn, volumeColumns} from '../../page/table.js';

/**
 * For a text such as 5, rank 5 or 0-7; undefined for any other.
 * @param {string} text
 */
export function rankTest(text) {
    const [, first, last] = /^\s*(?:ranks?\s*)?(\d+)(?:\s*-\s*(\d+))?\s*$/i.exec(text) || [];

    return first === undefined ? undefined :
        (/** @type {number} */ rank) => rank >= Number(first) && rank <= Number(last || first);
}

/**
 * A number finds a rank, or the process with that id.
 * @param {string} text
 */
function rankSearch(text) {
    const hasRank = rankTest(text);

    return hasRank && ((/** @type {{rank: number, name?: string}} */ {rank, name = ''}) =>
        hasRank(rank) || name.endsWith(`:${text.trim()}`));
}

/** Options of a table. */
export const RANK_SEARCH = {search: rankSearch, hint: 'Search, or a rank: 5, 0-7'};

/** @template {{rank: number}} Row @returns {import('../../page/table.js').Column<Row>} */
export function rankColumn() {
    return {title: 'Rank', style: '', value: row => row.rank,
            show: row => row.rank < 0 ? '–' : `${row.rank}`};
}

/**
 * @param {number} ranks
 * @returns {import('../../page/table.js').Column<SharedRow>[]}
 */
export function sharedColumns(ranks) {
    /**
     * @param {string} title @param {'slowest' | 'fastest'} end
     * @returns {import('../../page/table.js').Column<SharedRow>}
     */
    const extreme = (title, end) => ({
        title, style: '', value: row => row[end]?.time || 0,
        show: ({[end]: part}) =>
            part ? `rank ${part.rank}: ${bytes(part.bytes)} in ${seconds(part.time)}` : '–',
    });

    return [
        textColumn('Layer', row => `${row.layer} ${row.dataset}`.trim()),
        numberColumn('Bytes', row => row.bytes_read + row.bytes_written, bytes),
        extreme('Slowest', 'slowest'),
        extreme('Fastest', 'fastest'),
        numberColumn('Mean time', row => row.time / ranks, seconds),
    ];
}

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

/** @param {Process} process */
function allTime({io_time, shared_time = 0}) {
    return io_time + shared_time;
}

/**
 * @param {string} title @param {(row: Process) => number} value
 * @param {(value: number) => string} format @param {(row: Process) => unknown} isEstimate
 * @returns {import('../../page/table.js').Column<Process>}
 */
function estimateColumn(title, value, format, isEstimate) {
    return {title, value, style: '', show: row => make(
        'span', value(row) ? '' : 'zero', `${isEstimate(row) ? '≈ ' : ''}${format(value(row))}`)};
}

/** @param {Report} report @returns {import('../../page/table.js').Column<Process>[]} */
function processColumns({processes, shared, summary}) {
    const hasProcesses = summary.processes.total > 0;
    const mostTime = largest(processes.rows.map(allTime));

    return [
        rankColumn(),
        ...hasProcesses ? lifeColumns(summary.run_time) : [],
        ...volumeColumns(),
        ...shared.total > 0 ? [
            estimateColumn('Shared bytes', row => row.shared_bytes || 0, bytes,
                           row => row.are_bytes_estimated),
            estimateColumn('Shared time', row => row.shared_time || 0, seconds,
                           row => row.is_time_estimated)] : [],
        estimateColumn('I/O time', allTime, seconds, row => row.is_time_estimated),
        ...hasProcesses ? [] : [{
            title: 'Beside the slowest', style: '', value: allTime,
            show: (/** @type {Process} */ row) => bar([[allTime(row) / mostTime, 'meta']])}],
    ];
}

/** @param {Report} report @param {import('./tree.js').FileTree} tree */
export function processesSection(report, tree) {
    const {processes, shared, summary} = report;
    const isMany = processes.total > FEW_ROWS || summary.ranks > 1;

    return [
        shared.total > 0 && card('On the files that all ranks share',
            listTable('shared files', shared,
                      [tree.pathColumn('File', row => row.path), ...sharedColumns(summary.ranks)],
                      {sort: 'Bytes'}),
            note(`The log merges the ${count(summary.ranks)} ranks of such a file, and names ` +
                 "only the slowest and the fastest. A layer's time includes the lower ones'.")),
        processes.total > 0 && card(shared.total > 0 ? 'Each rank' : '',
            listTable('processes', processes, processColumns(report),
                      {sort: 'I/O time', searches: isMany, ...RANK_SEARCH}),
            shared.total > 0 && note(
                "Read and Written are of a rank's own records, and its shared bytes come on top. " +
                'Where a shared record does not name it, it is given the mean of the unnamed ' +
                'ranks, marked ≈.'),
            summary.ranks > 1 && summary.processes.total === 0 &&
                note('The log does not say how its ranks ended.')),
    ];
}
