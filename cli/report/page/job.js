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

/**
 * All that the log lacks or the page leaves out, as sentences.
 * @param {Report} report
 */
export function missingThings(report) {
    const {tree, heatmaps, unreadable_epochs} = report;
    const lists = /** @type {const} */ (
        ['directories', 'failures', 'latencies', 'mounts', 'processes', 'counters', 'epochs']);
    const things = [...report.summary.notes, ...report.summary.lacks];

    if (report.log.end_time === 0)
        things.push('The log has no end time, as when a process is killed.');
    if (unreadable_epochs > 0)
        things.push(`${counted(unreadable_epochs, 'epoch log')} could not be read.`);
    if (heatmaps.length > 0 && heatmaps[0].ranks_per_row > 1)
        things.push(`Each row of a heatmap adds ${heatmaps[0].ranks_per_row} ranks together.`);
    if (tree.names.includes(null))
        things.push(`To keep the page small, the ${count(tree.merged_files)} files that took ` +
                    'least time are merged into a row for each directory. Totals include them.');

    for (const name of lists.filter(key => report[key].rows.length < report[key].total))
        things.push(`To keep the page small, only the main ${count(report[name].rows.length)} of ${
            count(report[name].total)} ${name} are listed.`);
    return things.map(text => text[0].toUpperCase() + text.slice(1));
}

/** @param {string[]} things */
export function missingSection(things) {
    return [things.length ? card('', ...things.map(text => make('p', '', text))) :
        note('Nothing is known to be missing from the log, and the page leaves nothing out.')];
}
