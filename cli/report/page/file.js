// The page of one file: its layers, sizes and pattern, who wrote and read it, and its trace.
import {follow, link} from '../../page/address.js';
import {card, make, note, tiles} from '../../page/dom.js';
import {bytes, count, counted, largest, percent, seconds, sum} from '../../page/format.js';
import {FEW_ROWS, Table, numberColumn, textColumn} from '../../page/table.js';
import {patternPanel, sizesPanel, transferColumns} from './access.js';
import {datasetColumns} from './datasets.js';
import {RANK_SEARCH, rankColumn, sharedColumns} from './ranks.js';
import {traceCard} from './trace.js';

/**
 * @template {Record<string, unknown[]>} Columns
 * @param {Columns} columns @param {number} index
 */
function rowAt(columns, index) {
    return /** @type {{[Key in keyof Columns]: Columns[Key][number]}} */ (
        Object.fromEntries(Object.entries(columns).map(([key, cells]) => [key, cells[index]])));
}

/**
 * The rows of one use follow those of all before it.
 * @template {Record<string, unknown[]>} Columns
 * @param {Columns} columns @param {number[]} counts of each use @param {number} index
 */
function rowsOfUse(columns, counts, index) {
    const first = sum(counts.slice(0, index));

    return Array.from({length: counts[index]}, (_, at) => rowAt(columns, first + at));
}

/** @param {Report} report @param {number} index */
function useAt({file_pages: {uses, users, calls}, layers}, index) {
    const use = rowAt(uses, index);
    const layer = layers.find(each => each.whole === use.layer);

    return {
        ...use, title: layer?.title || '', height: layer?.height || 0,
        ranks: rowsOfUse(users, uses.listed_users, index),
        calls: rowsOfUse(calls, uses.listed_calls, index).map(call => ({
            ...call, isWrite: Boolean(call.is_write), start: call.start_us / 1e6,
            end: call.start_us / 1e6 + call.time})),
    };
}

/** @typedef {ReturnType<typeof useAt>} Use */

/**
 * The highest layer first.
 * @param {Report} report @param {import('./tree.js').Entry} entry
 */
function usesOf(report, entry) {
    return (report.file_pages.uses.entry || [])
        .flatMap((row, index) => row === entry.index ? [useAt(report, index)] : [])
        .sort((a, b) => b.height - a.height);
}

/** @param {string} title @param {(use: Use) => number[]} ends in microseconds */
function windowColumn(title, ends) {
    return textColumn(title, (/** @type {Use} */ use) =>
        ends(use)[1] ? ends(use).map(end => seconds(end / 1e6)).join(' to ') : '');
}

/** @param {Use[]} uses */
function fileLayersCard(uses) {
    const collective = (/** @type {Use} */ use) =>
        (use.collective_reads + use.collective_writes) / (use.reads + use.writes) || 0;

    return card('Layers', new Table('file layers', uses, [
        textColumn('Layer', use => use.title),
        numberColumn('Time', use => use.io_time, seconds),
        numberColumn('Opens', use => use.opens),
        ...transferColumns((/** @type {Use} */ use) => use),
        numberColumn('Other calls', use => use.other_calls),
        ...uses.some(collective) ? [numberColumn('Collective', collective, percent)] : [],
        windowColumn('Writing', use => [use.first_write_us, use.last_write_us]),
        windowColumn('Reading', use => [use.first_read_us, use.last_read_us]),
    ]).element, uses.length > 1 && note("A layer's time includes that of the layers beneath it."),
    make('div', 'grid', ...uses.flatMap(use => [
        sizesPanel(`${use.title} access sizes`, use.read_sizes, use.write_sizes),
        use.title === 'POSIX' && patternPanel(
            'POSIX access pattern', [use.reads, use.forward_reads, use.consecutive_reads],
            [use.writes, use.forward_writes, use.consecutive_writes])])));
}

/** @param {Report} report @param {Use[]} uses */
function usersTable({processes}, uses) {
    const byRank = new Map(processes.rows.map(process => [process.rank, process]));
    const rows = uses.flatMap(use => use.ranks.map(user => {
        const {name, command} = byRank.get(user.rank) || {name: '', command: ''};

        return {...user, layer: use.title, name, command};
    }));
    /** @type {import('../../page/table.js').Column<typeof rows[0]>[]} */
    const process = [textColumn('Process', row => row.name || ''),
                     textColumn('Command', row => row.command || '', 'wide')];

    return rows.length > 0 && new Table('file users', rows, [
        rankColumn(), ...rows.some(row => row.name) ? process : [],
        textColumn('Layer', row => row.layer),
        numberColumn('Written', row => row.bytes_written, bytes),
        numberColumn('Read', row => row.bytes_read, bytes),
        numberColumn('Time', row => row.time, seconds),
    ], {sort: 'Time', searches: rows.length > FEW_ROWS, ...RANK_SEARCH}).element;
}

/**
 * Such as "written by 2 ranks and read by none".
 * @param {Use} use @param {SharedRow[]} shared @param {Summary} summary
 */
function userWords(use, shared, {processes, ranks}) {
    const merged = shared.filter(row => row.layer === use.title);
    const [noun, plural] = processes.total && !shared.length ? ['process', 'processes'] :
        ['rank', 'ranks'];
    /** @param {'bytes_read' | 'bytes_written'} moved @param {'readers' | 'writers'} said */
    const who = (moved, said) => {
        const rows = merged.filter(row => row[moved] > 0);
        const known = Math.max(use.ranks.filter(user => user[moved] > 0).length,
                               largest(rows.map(row => row[said])));

        if (rows.some(row => !row[said]))
            return `up to ${counted(ranks, noun, plural)}`;
        return known ? counted(known, noun, plural) : 'none';
    };

    return use.listed_users < use.users ?
        `${use.title}: to keep the page small, its ${count(use.users)} ranks are not listed.` :
        `${use.title}: written by ${who('bytes_written', 'writers')}, and read by ${
            who('bytes_read', 'readers')}.`;
}

/** @param {Report} report @param {Use[]} uses @param {string} path */
function usersCard(report, uses, path) {
    const shared = report.shared.rows.filter(row => row.path === path);

    return card('Writers and readers',
        ...uses.map(use => make('p', 'users', userWords(use, shared, report.summary))),
        shared.length > 0 &&
            new Table('file sharers', shared, sharedColumns(report.summary.ranks)).element,
        usersTable(report, uses));
}

/** @param {Report} report @param {import('./tree.js').Entry} entry @param {Use[]} uses */
function fileTotalsCard({summary}, {own, path}, uses) {
    const [extent, mapped, stripes] = /** @type {const} */ (['extent', 'bytes_mapped', 'stripes'])
        .map(key => largest(uses.map(use => use[key])));
    const charges = summary.findings.flatMap(finding => finding.places
        .filter(place => place.path === path).map(place => make('p', '',
            make('strong', 'alarm', `${seconds(place.seconds)} `), `${finding.message}. `,
            make('span', 'note', finding.advice))));

    return card('', ...charges, tiles([
        ['Time', seconds(own.io_time)],
        ['Read', bytes(own.bytes_read)],
        ['Written', bytes(own.bytes_written)],
        ['Touched in mappings', mapped > 0 && bytes(mapped)],
        ['Calls reached to', extent > 0 && bytes(extent)],
        ['Stripes', stripes > 0 && count(stripes)],
    ]));
}

/** @param {Report} report @param {import('./tree.js').FileTree} tree @param {string} path */
function fileContents(report, tree, path) {
    const entry = tree.find(path);

    if (!entry || !tree.isFile(entry))
        return [note('The page has no such file.')];

    const uses = usesOf(report, entry);
    const datasets = report.datasets.rows.filter(dataset => dataset.path === path);

    return [
        entry.parent?.parent && make('p', 'note', 'In ', tree.linkTo(entry.parent,
                                                                     entry.parent.path)),
        fileTotalsCard(report, entry, uses),
        ...uses.length > 0 ?
            [traceCard(uses), fileLayersCard(uses), usersCard(report, uses, path)] :
            [note('To keep the page small, files that took so little time have only totals.')],
        datasets.length > 0 && card('Datasets and variables', new Table(
            'file datasets', datasets, datasetColumns(),
            {sort: 'Time', searches: datasets.length > FEW_ROWS}).element),
    ];
}

/** @param {Report} report @param {import('./tree.js').FileTree} tree */
export function filePage(report, tree) {
    const element = make('div', '');

    follow('file', path => element.replaceChildren(make('div', '',
        make('p', '', link('files', {}, '← All files')),
        make('h2', 'file-name', path), ...fileContents(report, tree, path))));
    return element;
}
