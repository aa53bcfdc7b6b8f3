// The sections on metadata calls, latencies and failures.
import {choose, follow} from '../../page/address.js';
import {barChart} from '../../page/charts.js';
import {card, linkButton, make, note, panel} from '../../page/dom.js';
import {count, seconds, sum, terse} from '../../page/format.js';
import {Table, listTable, numberColumn, pathColumn, textColumn} from '../../page/table.js';

/**
 * Most time first.
 * @param {Record<string, Cost>} kinds @returns {KindCost[]}
 */
function kindRows(kinds) {
    return Object.entries(kinds).map(([kind, cost]) => ({kind, ...cost}))
        .sort((a, b) => b.time - a.time);
}

/** @param {string} label @param {Record<string, Cost>} kinds */
export function kindsTable(label, kinds) {
    return new Table(label, kindRows(kinds), [
        textColumn('Kind', row => row.kind),
        numberColumn('Calls', row => row.calls),
        numberColumn('Time', row => row.time, seconds),
        numberColumn('Mean', row => row.time / row.calls, seconds),
    ], {sort: 'Time'}).element;
}

/** @param {{path: string, is_system: boolean}} row */
function placeName(row) {
    return row.is_system ? `${row.path} (system prefix)` : row.path;
}

/** @param {Directory} directory */
function costliestKind({kinds}) {
    return kindRows(kinds).map(row => row.kind)[0] || '';
}

/** @param {Report} report */
export function metadataSection(report) {
    const kinds = kindRows(report.summary.metadata);

    return [
        kinds.length > 0 && card('By kind', make('div', 'grid', barChart({
            labels: kinds.map(row => row.kind), unit: 'seconds', lies: true,
            valueTitle: 'time, summed over processes',
            series: [{name: 'time', colour: 'meta', values: kinds.map(row => row.time)}],
        }), kindsTable('metadata calls by kind', report.summary.metadata))),
        report.directories.total > 0 && card('By directory', listTable(
            'metadata calls by directory', report.directories, [
                pathColumn('Directory', placeName),
                textColumn('Mostly', costliestKind),
                numberColumn('Calls', row => row.calls),
                numberColumn('Not found', row => row.not_found),
                numberColumn('Names listed', row => row.listed_entries),
                numberColumn('Time', row => row.time, seconds),
            ], {sort: 'Time'})),
    ];
}

/**
 * @param {Latency} latency @param {number[]} floors
 * @returns {import('../../page/charts.js').Bars}
 */
function latencyBars({bins, kind}, floors) {
    const first = bins.findIndex(Boolean);
    const end = bins.length - bins.slice().reverse().findIndex(Boolean);

    return {
        labels: floors.slice(first, end).map(floor => `≥ ${terse(seconds(floor))}`),
        unit: 'calls',
        labelTitle: 'duration of a call',
        series: [{name: kind, colour: ['read', 'write'].includes(kind) ? kind : 'meta',
                  values: bins.slice(first, end)}],
    };
}

/**
 * What is timed of a listing is each of its several calls.
 * @param {Latency} latency
 */
function timedKind({kind}) {
    return kind === 'listing' ? 'calls within listings' : kind;
}

/** @param {Latency} latency */
function latencyName(latency) {
    return `${timedKind(latency)} on ${latency.mount}`;
}

/** @param {Report} report */
function listingsNote({latencies, summary: {metadata: {listing}}}) {
    const within = sum(latencies.rows.filter(
        row => row.kind === 'listing' && row.mount !== 'system').map(row => row.calls));

    return listing && note('A listing opens a directory, reads it and closes it: the ' +
        `${count(listing.calls)} listings under Metadata made ${count(within)} calls.`);
}

/** @param {Report} report */
export function latenciesSection(report) {
    const {latencies, latency_floors} = report;

    if (latencies.rows.length === 0)
        return [];

    const chart = barChart(latencyBars(latencies.rows[0], latency_floors));
    const figure = panel('', chart);

    follow('latency', name => {
        const row = latencies.rows.find(each => latencyName(each) === name) || latencies.rows[0];

        figure.children[0].textContent = latencyName(row);
        chart.show(latencyBars(row, latency_floors));
    });

    return [card('', make('div', 'grid', make('div', '', listTable('latencies', latencies, [
        {title: 'Kind', style: 'left', value: timedKind,
         show: row => linkButton(timedKind(row),
                                 () => choose(figure, {latency: latencyName(row)}))},
        textColumn('Mount', row => row.mount),
        numberColumn('Calls', row => row.calls),
        numberColumn('Median', row => row.median, seconds),
        numberColumn('99%', row => row.p99, seconds),
        numberColumn('Slowest', row => row.max, seconds),
    ], {sort: 'Calls'}), note('Choose a kind for its histogram.'), listingsNote(report)), figure))];
}

/** @param {Report} report */
export function failuresSection({failures}) {
    return [failures.total > 0 && card('', listTable('failures', failures, [
        pathColumn('Directory', row => placeName({...row, path: row.directory})),
        textColumn('Call and error', row => row.what),
        numberColumn('Calls', row => row.calls),
        numberColumn('Time', row => row.time, seconds),
    ], {sort: 'Time'}))];
}
