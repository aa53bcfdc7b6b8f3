// The page of `iotree diff --html`: two runs side by side, and then what changed between them.
import {bar, card, legend, make, note} from '../../page/dom.js';
import {bytes, count, moment, seconds} from '../../page/format.js';
import {showPacked, showSections} from '../../page/packed.js';
import {endingLines, findingCard, programName, runTiles} from '../../page/run.js';
import {listTable, numberColumn, pathColumn, textColumn} from '../../page/table.js';
import {wallTimeBar, wallTimePlot} from '../../page/wall_time.js';

const SIDES = /** @type {const} */ (['a', 'b']);

/**
 * @param {Comparison} comparison
 * @param {(run: Summary, letter: string) => import('../../page/dom.js').Child[]} contents
 */
function sideBySide(comparison, contents) {
    return make('div', 'grid sides', ...SIDES.map(side => make(
        'div', {'data-side': side}, ...contents(comparison[side], side.toUpperCase()))));
}

/** @param {number} change */
function signedSeconds(change) {
    return `${change > 0 ? '+' : ''}${seconds(change)}`;
}

/** @param {Comparison} comparison @param {number} longest */
function runsSection(comparison, longest) {
    const {a, b} = comparison;

    return [
        card('', make('p', 'verdict', comparison.verdict),
             a.run_time > 0 && b.run_time > 0 && make('p', '', `The whole run took ${
                 seconds(a.run_time)} in A and ${seconds(b.run_time)} in B.`)),
        sideBySide(comparison, (run, letter) => [card(
            `${letter}: ${run.log}`, make('code', 'command', run.command),
            note([run.epoch && `epoch ${run.epoch}`, moment(run.start_time)]
                .filter(Boolean).join(' · ')),
            make('p', '', run.verdict), ...endingLines(run), runTiles(run),
            wallTimeBar(run, longest))]),
    ];
}

/** @param {Comparison} comparison @param {number} longest */
function timelinesSection(comparison, longest) {
    const [first, second] = SIDES.map(side => wallTimePlot(comparison[side], longest));

    return [first && card('A', first), second && card('B', second)];
}

/** @param {Comparison} comparison */
function findingsSection(comparison) {
    return [SIDES.some(side => comparison[side].findings.length > 0) && sideBySide(
        comparison, (run, letter) => [
            make('h3', '', letter), run.findings.length === 0 && card('', 'No findings.'),
            ...run.findings.map(finding => findingCard(finding, run))])];
}

/**
 * A column for each run. One that lacks the row has a dash.
 * @template Side
 * @param {string} title @param {(side: Side) => number} value
 * @param {(value: number) => string} format
 * @returns {import('../../page/table.js').Column<Pair<Side>>[]}
 */
function pairedColumns(title, value, format) {
    return SIDES.map(key => ({
        title: `${title} ${key.toUpperCase()}`, style: '',
        value: ({[key]: side}) => side ? value(side) : -1,
        show: ({[key]: side}) => make('span', side && value(side) ? '' : 'zero',
                                      side ? format(value(side)) : '–'),
    }));
}

/**
 * @template Side
 * @param {Pair<Side>[]} rows @param {(side: Side) => number} time
 * @returns {import('../../page/table.js').Column<Pair<Side>>[]}
 */
function timeColumns(rows, time) {
    const timeOf = (/** @type {Side | null} */ side) => side ? time(side) : 0;
    const most = rows.reduce((high, {a, b}) => Math.max(high, timeOf(a), timeOf(b)), 0);

    return [
        {...numberColumn('Change', (/** @type {Pair<Side>} */ row) => row.change),
         show: row => make('span', row.change > 0 ? 'alarm' : '', signedSeconds(row.change))},
        {title: 'A and B', style: '', value: row => Math.abs(row.change),
         show: row => make('div', 'pair', bar([[timeOf(row.a) / most, 'other']]),
                           bar([[timeOf(row.b) / most, 'read']]))},
        ...pairedColumns('Time', time, seconds),
    ];
}

function sidesLegend() {
    return legend([['A', 'other'], ['B', 'read']]);
}

/** @param {Pair<Phase>[]} rows */
function phaseChangesSection(rows) {
    return [rows.length > 0 && card('', listTable('phases', {rows, total: rows.length}, [
        textColumn('Phase', row => row.name, 'wide'),
        ...timeColumns(rows, phase => phase.time),
        ...pairedColumns('Stall', (/** @type {Phase} */ phase) => phase.stall_time, seconds),
        ...pairedColumns('Bytes', (/** @type {Phase} */ phase) =>
            phase.bytes_read + phase.bytes_written, bytes),
    ]), make('p', 'note', 'Each includes the phases inside it.', sidesLegend()))];
}

/** @param {Pair<Figures>} row */
function pairName({a, b, name}) {
    return a && b && a.name !== b.name ? `${a.name} → ${b.name}` : name;
}

/** @param {string} title @param {List<Pair<Figures>>} list @param {string} remark */
function changesSection(title, list, remark) {
    const movesBytes = list.rows.some(({a, b}) => a?.bytes || b?.bytes);

    return [list.total > 0 && card('', listTable(`${title}s`.toLowerCase(), list, [
        pathColumn(title, pairName),
        ...timeColumns(list.rows, side => side.seconds),
        ...pairedColumns('Calls', (/** @type {Figures} */ side) => side.calls, count),
        ...movesBytes ?
            pairedColumns('Bytes', (/** @type {Figures} */ side) => side.bytes, bytes) : [],
    ]), make('p', 'note', remark, sidesLegend()))];
}

/** @param {Comparison} comparison */
function gapsSection(comparison) {
    const gaps = SIDES.flatMap(side => [...comparison[side].notes, ...comparison[side].lacks].map(
        words => make('p', '', `${side.toUpperCase()}: ${words}`)));

    return [gaps.length > 0 && card('', ...gaps)];
}

/** @param {Comparison} comparison */
function layOut(comparison) {
    const {a, b, layers, causes, files} = comparison;
    const longest = Math.max(a.run_time, b.run_time);

    document.title = `I/O of ${[...new Set([a, b].map(programName))].join(' and ')}, in two runs`;
    showSections(make('header', '', make('h1', '', document.title)), [
        ['Runs', runsSection(comparison, longest)],
        ['Timelines', timelinesSection(comparison, longest)],
        ['Findings', findingsSection(comparison)],
        ['Phases', phaseChangesSection(comparison.phases)],
        ['Causes', changesSection('Cause', {rows: causes, total: causes.length},
                                  'Times are the stall that each cause is charged with.')],
        ['Layers', changesSection('Layer', {rows: layers, total: layers.length},
                                  "A layer's wall time is without that of the layers beneath.")],
        ['Files', changesSection('File', {rows: files, total: comparison.file_count},
                                 'Files are matched by the ends of their paths. A name that ends ' +
                                 "with a slash has a directory's own calls.")],
        ['Missing', gapsSection(comparison)],
    ], `iotree ${comparison.release}`);
}

showPacked(layOut);
