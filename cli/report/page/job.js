// The sections on the job and its log, and on what is missing.
import {card, facts, make, note} from '../../page/dom.js';
import {bytes, count, counted, moment, seconds} from '../../page/format.js';
import {Table, numberColumn, textColumn} from '../../page/table.js';

/** @param {Report} report */
export function jobSection({summary, log}) {
    const modules = new Table('modules', log.modules, [
        textColumn('Module', module => module.name),
        numberColumn('Version', module => module.version),
        numberColumn('Stored', module => module.bytes, bytes),
        {title: 'Records', style: 'left', value: module => Number(module.is_partial),
         show: module => module.is_partial ? make('strong', 'alarm', 'incomplete') : 'whole'},
    ]);

    return [make('div', 'grid',
        card('Job', facts([
            ['Command', make('code', '', summary.command)],
            ['Job id', summary.scheduler_job_id || `${summary.job_id}`],
            ['User id', `${summary.uid}`],
            ['Ranks', count(summary.ranks)],
            ['Processes', summary.processes.total > 0 && count(summary.processes.total)],
            ['Started', moment(summary.start_time)],
            ['Ended', moment(log.end_time)],
            ['Run time', summary.run_time ? seconds(summary.run_time) : 'unknown'],
        ])),
        card('Log', facts([['Name', summary.log], ['Format', log.version], ...log.metadata]),
             log.modules.length > 0 && modules.element))];
}

/** @param {Report['log']} log */
export function unendedWords({end_time}) {
    return end_time === 0 && 'The log has no end time, as when a process is killed.';
}

/** @param {Report} report */
function lackedByTheLog({summary, log, unreadable_epochs}) {
    const {killed, unseen} = summary.endings;

    return [
        killed && `${killed} What it counted until then is here, but its work is unfinished.`,
        unseen && `${unseen} Its end was not seen, so any later I/O of its is missing.`,
        ...summary.notes, ...summary.lacks,
        unendedWords(log),
        unreadable_epochs > 0 && `${counted(unreadable_epochs, 'epoch log')} could not be read.`,
    ];
}

/** @param {Report} report */
function leftOutOfThePage(report) {
    const {tree, heatmaps, file_pages: pages, stacks, summary} = report;
    /** @type {[string, List<unknown>][]} */
    const lists = [
        ['directories', report.directories], ['failures', report.failures],
        ['latencies', report.latencies], ['mounts', report.mounts],
        ['processes', report.processes], ['shared files', report.shared],
        ['datasets', report.datasets], ['counters', report.counters], ['epochs', report.epochs],
        ['phases', {rows: summary.phases, total: summary.phase_count}]];
    const forSize = [
        tree.names.includes(null) && `the ${count(tree.merged_files)} files that took least time ` +
            'are merged into a row for each directory. Totals include them.',
        pages.left_out > 0 && `the pages of ${count(pages.left_out)} files that took little time ` +
            'have only their totals.',
        stacks.left_out > 0 && `the flame graph lacks ${count(stacks.left_out)} light samples.`,
        ...lists.map(([name, {rows, total}]) => rows.length < total &&
            `only the main ${count(rows.length)} of ${count(total)} ${name} are listed.`)];

    return [
        heatmaps[0]?.ranks_per_row > 1 &&
            `Each row of a heatmap adds ${heatmaps[0].ranks_per_row} ranks together.`,
        pages.drawn_calls < pages.traced_calls && `The pages of files draw ${
            count(pages.drawn_calls)} of the trace's ${counted(pages.traced_calls, 'call')}. ` +
            'The others have no offset, no record of their file, or no room; iotree parse has all.',
        ...forSize.map(words => words && `To keep the page small, ${words}`),
    ];
}

/**
 * All that the log lacks or the page leaves out, as sentences.
 * @param {Report} report
 */
export function missingThings(report) {
    return [...lackedByTheLog(report), ...leftOutOfThePage(report)]
        .flatMap(text => text ? [text[0].toUpperCase() + text.slice(1)] : []);
}

/** @param {string[]} things */
export function missingSection(things) {
    return [things.length ? card('', ...things.map(text => make('p', '', text))) :
        note('Nothing is known to be missing from the log, and the page leaves nothing out.')];
}
