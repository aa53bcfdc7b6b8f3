// The directory browser, and the table of all files.
import {choose, follow} from '../../page/address.js';
import {transferColumns} from './access.js';
import {kindsTable} from './calls.js';
import {bar, card, legend, linkButton, make, note, panel} from '../../page/dom.js';
import {counted, seconds} from '../../page/format.js';
import {Table, numberColumn, pathCell, textColumn} from '../../page/table.js';
import {TIME_KINDS, fileCalls, timeByKind} from './tree.js';

/** @typedef {import('./tree.js').Entry} Entry */
/** @typedef {import('./tree.js').FileTree} FileTree */

/** @param {Traffic} traffic @param {number} whole */
function timeBar(traffic, whole) {
    const [read, write, meta] = timeByKind(traffic);

    return bar([[read / whole, 'read'], [write / whole, 'write'], [meta / whole, 'meta']],
               `read ${seconds(read)}, write ${seconds(write)}, metadata ${seconds(meta)}`);
}

/** @param {Entry} entry */
function allCalls({all}) {
    return fileCalls(all) + all.directory_calls;
}

/**
 * The deepest directory with nearly all of the time.
 * @param {Entry} top @returns {Entry}
 */
function busiestDirectory(top, least = 0.95 * top.all.io_time) {
    const next = top.children.find(
        child => child.children.length > 0 && child.all.io_time >= least);

    return next ? busiestDirectory(next, least) : top;
}

const LONGEST_NAMES = 300;

/** The top has no path, and the address can't hold an empty one. */
const TOP_NAME = 'top';

class DirectoryBrowser {
    /** @param {FileTree} tree */
    constructor(tree) {
        const [top] = tree.entries;

        this.tree = tree;
        this.current = top;
        this.crumbs = make('div', {class: 'controls path', tabindex: '-1', role: 'navigation',
                                   'aria-label': 'Current directory'});
        this.details = make('div', 'grid');

        this.listing = new Table('this directory', /** @type {Entry[]} */ ([]), [
            {title: 'Name', style: 'wide', value: entry => entry.name || '',
             show: entry => this.nameCell(entry)},
            numberColumn('Time', entry => entry.all.io_time, seconds),
            {title: 'Share of time', style: '', value: entry => entry.all.io_time,
             show: entry => timeBar(entry.all, this.current.all.io_time)},
            numberColumn('Files', entry => entry.all.files),
            numberColumn('Calls', allCalls),
            ...tree.calls.size > 0 ? [
                numberColumn('Listings', (/** @type {Entry} */ entry) => entry.all.listings),
                numberColumn('Failed', (/** @type {Entry} */ entry) => entry.all.failed_calls),
            ] : [],
            numberColumn('Opens', entry => entry.all.opens),
            ...transferColumns((/** @type {Entry} */ entry) => entry.all),
        ], {sort: 'Time'});

        follow('directory', path => this.enter(
            path === TOP_NAME ? top : path && tree.find(path) || busiestDirectory(top)));
    }

    /**
     * Goes down through directories that have just one other, and no time.
     * @param {Entry} entry
     */
    skipChain(entry) {
        while (entry.children.length === 1 && this.tree.isDirectory(entry.children[0]) &&
               entry.own.io_time === 0)
            entry = entry.children[0];
        return entry;
    }

    /**
     * The button is gone once it is pressed, so the focus needs a new place.
     * @param {Entry} entry @param {import('../../page/dom.js').Child} label
     */
    buttonTo(entry, label) {
        return linkButton(label, () => {
            choose(this.crumbs, {directory: entry.path || TOP_NAME});
            this.crumbs.focus({preventScroll: true});
        });
    }

    /** @param {Entry} entry */
    nameCell(entry) {
        const target = this.skipChain(entry);
        const name = target.path.slice(this.current.path.length).replace(/^\//, start =>
            this.current.parent ? '' : start);

        if (!this.tree.isDirectory(entry))
            return this.tree.linkTo(entry, pathCell(name));

        const button = this.buttonTo(target, pathCell(name === '/' ? name : `${name}/`));

        button.classList.add('cut');
        return button;
    }

    /** @param {Entry} entry */
    totalWords(entry) {
        const {files, io_time, listings, failed_calls} = entry.all;
        const among = this.tree.calls.size > 0 ?
            ` (${counted(listings, 'listing')}, ${counted(failed_calls, 'failure')})` : '';

        return `${counted(files, 'file')}, ${counted(allCalls(entry), 'call')}${among}, ${
            seconds(io_time)}`;
    }

    /** @param {Entry} entry */
    enter(entry) {
        const calls = this.tree.calls.get(entry.path);

        this.current = entry;
        this.listing.setRows(entry.children);
        this.listing.element.hidden = entry.children.length === 0;

        this.crumbs.replaceChildren(make('strong', '', entry.name || TOP_NAME),
                                    make('span', 'note', this.totalWords(entry)));
        for (let above = entry.parent; above; above = above.parent)
            this.crumbs.prepend(this.buttonTo(above, above.name || TOP_NAME), '›');

        this.details.replaceChildren(...calls ? [panel(
            'Metadata calls on this directory and its own entries',
            kindsTable('directory calls by kind', calls.kinds))] : []);
    }
}

/** @param {FileTree} tree */
export function directoriesSection(tree) {
    if (tree.entries.length <= 1)
        return [];

    const browser = new DirectoryBrowser(tree);

    return [card('', browser.crumbs, browser.listing.element,
                 make('p', 'note', "Times are the job's wall time. A directory has all that is " +
                      `under it${tree.calls.size > 0 ? ', with listings and failed calls' : ''}. ` +
                      'Closes are not among its calls.', legend(TIME_KINDS)),
                 browser.details)];
}

/**
 * With it, a search finds a file by what it holds.
 * @param {Dataset[]} datasets @returns {import('../../page/table.js').Column<Entry>}
 */
function datasetNamesColumn(datasets) {
    /** @type {Map<string | null, string>} */
    const names = new Map();

    for (const {path, name} of datasets)
        names.set(path, names.has(path) ? `${names.get(path)}, ${name}` : name);

    const value = (/** @type {Entry} */ entry) => names.get(entry.path) || '';

    return {...textColumn('Datasets', entry => value(entry).slice(0, LONGEST_NAMES)), value};
}

/** @param {Report} report @param {FileTree} tree */
export function filesSection({datasets}, tree) {
    const files = tree.entries.filter(entry => entry.own.files > 0);

    return [files.length > 0 && card('',
        new Table('files', files, [
            {title: 'Path', style: 'wide', value: entry => entry.path,
             show: entry => tree.linkToFile(entry, pathCell(entry.path))},
            ...datasets.total > 0 ? [datasetNamesColumn(datasets.rows)] : [],
            numberColumn('Time', entry => entry.own.io_time, seconds),
            {title: 'Spent on', style: '',
             value: entry => timeByKind(entry.own)[2] / entry.own.io_time || 0,
             show: entry => timeBar(entry.own, entry.own.io_time)},
            numberColumn('Opens', entry => entry.own.opens),
            ...transferColumns((/** @type {Entry} */ entry) => entry.own),
            numberColumn('Other calls', entry => entry.own.other_calls),
        ], {sort: 'Time', searches: true}).element,
        make('p', 'note', "Times are the job's wall time. Calls and bytes are summed over " +
             'ranks, and those that pass through several layers count once.', legend(TIME_KINDS)),
        files.some(entry => entry.name === null) &&
            note('To keep the page small, the files that took least time are merged.'))];
}
