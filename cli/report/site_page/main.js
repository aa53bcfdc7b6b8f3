// The page on a tree of logs: who cost most, and then each month by user, application and mount.
import {barChart} from '../../page/charts.js';
import {card, make, note, tiles} from '../../page/dom.js';
import {bytes, count, counted, hours, moment, percent, sum} from '../../page/format.js';
import {showPacked, showSections} from '../../page/packed.js';
import {listTable, numberColumn, textColumn, volumeColumns} from '../../page/table.js';

const GROUP_COLOURS = ['read', 'write', 'meta', 'alarm'];
const MOST_MONTHS = 360;

/** @param {Group} group @param {Facet | 'month'} facet */
function nameOf(group, facet) {
    return group[facet] || '(none)';
}

/**
 * Months without logs are drawn too, unless a wrong clock has spread the logs over decades.
 * @param {SiteReport} report
 */
function monthLabels(report) {
    const known = report.months.map(group => nameOf(group, 'month'));
    const [first, last] = [known[0], known[known.length - 1]].map(
        label => 12 * Number(label.slice(0, -3)) + Number(label.slice(-2)) - 1);

    if (!(last - first < MOST_MONTHS))
        return known;
    return Array.from({length: last - first + 1}, (_, index) => `${
        Math.floor((first + index) / 12)}-${`${(first + index) % 12 + 1}`.padStart(2, '0')}`);
}

/** @param {string[]} labels @param {Group[]} groups @param {(group: Group) => number} figure */
function byMonth(labels, groups, figure) {
    const figures = new Map(groups.map(group => [nameOf(group, 'month'), figure(group)]));

    return labels.map(label => figures.get(label) || 0);
}

/** @param {Group} group */
function rankHours(group) {
    return group.io_rank_hours;
}

/** @param {(Facet | 'month')[]} facets @param {string} [title] of the first */
function groupColumns(facets, title) {
    /** @type {import('../../page/table.js').Column<Group>[]} */
    const figures = [
        numberColumn('Rank-hours', rankHours, hours),
        numberColumn('Jobs', group => group.jobs),
        ...volumeColumns(),
        numberColumn('Metadata calls', group => group.metadata_calls),
        numberColumn('Incomplete logs', group => group.incomplete_logs),
    ];
    const names = facets.map((facet, index) => textColumn(
        index === 0 && title ? title : facet[0].toUpperCase() + facet.slice(1),
        (/** @type {Group} */ group) => nameOf(group, facet)));
    const finding = textColumn('Commonest finding',
                               (/** @type {Group} */ group) => group.finding || '');

    return [...names, ...figures, ...facets[0] === 'finding' ? [] : [finding]];
}

/** @param {SiteReport} report @param {Facet} facet */
function rankHoursChart(report, facet) {
    const labels = monthLabels(report);
    const {rows, total, months = []} = report.rankings[facet];
    const series = rows.slice(0, GROUP_COLOURS.length).map((row, index) => ({
        name: nameOf(row, facet),
        colour: GROUP_COLOURS[index],
        values: byMonth(labels, months.filter(group => group[facet] === row[facet]), rankHours),
    }));
    const rest = byMonth(labels, report.months, rankHours).map(
        (all, index) => Math.max(all - sum(series.map(drawn => drawn.values[index])), 0));

    if (total > series.length)
        series.push({name: counted(total - series.length, 'other'), colour: 'other', values: rest});
    return barChart({labels, series, unit: 'rank-hours', stacks: true});
}

/** @param {SiteReport} report @param {Facet} facet @param {string} title */
function facetSection(report, facet, title) {
    const ranking = report.rankings[facet];

    return ranking.rows.some(group => group[facet]) ? [
        card(`Rank-hours in I/O by ${title.toLowerCase()}`, rankHoursChart(report, facet)),
        card('', listTable(`${title}s`, ranking, groupColumns([facet], title),
                           {sort: 'Rank-hours'})),
    ] : [];
}

/** @param {SiteReport} report */
function monthsSection(report) {
    const labels = monthLabels(report);
    /** @param {string} name @param {string} colour @param {(group: Group) => number} figure */
    const series = (name, colour, figure) =>
        ({name, colour, values: byMonth(labels, report.months, figure)});

    return [
        make('div', 'grid',
             card('Bytes', barChart({labels, unit: 'bytes', stacks: true, series: [
                 series('read', 'read', group => group.bytes_read),
                 series('written', 'write', group => group.bytes_written)]})),
             card('Metadata calls', barChart({labels, unit: 'calls', series: [
                 series('metadata', 'meta', group => group.metadata_calls)]}))),
        card('', listTable('Months', {rows: report.months, total: report.months.length},
                           groupColumns(['month']), {sort: 'Month'})),
    ];
}

/** @param {SiteReport} report */
function leaders({totals: [total], rankings}) {
    /** @param {Facet} facet */
    const first = facet => `${nameOf(rankings[facet].rows[0], facet)} (${
        percent(rankings[facet].rows[0].io_rank_hours / total.io_rank_hours)})`;

    return total.io_rank_hours > 0 && rankings.mount.rows.length > 0 ?
        `Most rank-hours in I/O went to the user ${first('user')}, the application ${
            first('app')} and the mount ${first('mount')}.` :
        'These logs have no time in I/O.';
}

/** @param {SiteReport} report */
function overviewSection(report) {
    const [total] = report.totals;
    const gaps = [
        report.skipped > 0 && `${counted(report.skipped, 'file or folder', 'files or folders')
        } could not be read; iotree jobs names them.`,
        total.incomplete_logs > 0 &&
            `${counted(total.incomplete_logs, 'log lacks', 'logs lack')} some of a job's I/O.`,
        !report.is_whole && 'The index was not finished, so logs may be missing.',
    ].filter(Boolean);

    return [card('', make('p', 'verdict', leaders(report)),
                 tiles([['Rank-hours in I/O', hours(total.io_rank_hours)],
                        ['Jobs', count(total.jobs)],
                        ['Users', count(report.rankings.user.total)],
                        ['Read', bytes(total.bytes_read)],
                        ['Written', bytes(total.bytes_written)],
                        ['Metadata calls', count(total.metadata_calls)]]),
                 gaps.length > 0 && make('p', 'note alarm', gaps.join(' ')))];
}

/** @param {SiteReport} report */
function siteHeader(report) {
    const choices = [report.since && `since ${moment(report.since)}`,
                     report.before && `before ${moment(report.before)}`, ...report.choices];

    return make('header', '', make('h1', '', document.title),
                note([counted(report.totals[0].logs, 'log'), ...new Set(choices)]
                    .filter(Boolean).join(' · ')));
}

/** @param {SiteReport} report */
function layOut(report) {
    document.title = `I/O of the jobs in ${report.folder}`;
    showSections(siteHeader(report), [
        ['Overview', overviewSection(report)],
        ['Users', facetSection(report, 'user', 'User')],
        ['Applications', facetSection(report, 'app', 'Application')],
        ['Mounts', facetSection(report, 'mount', 'Mount')],
        ['Accounts', facetSection(report, 'account', 'Account')],
        ['Findings', facetSection(report, 'finding', 'Costliest finding')],
        ['Months', monthsSection(report)],
        ['Jobs', [card('', listTable('Jobs', report.rankings.job,
                                     groupColumns(['job', 'user', 'app']), {sort: 'Rank-hours'}))]],
    ], `iotree ${report.release}`);
}

showPacked(layOut);
