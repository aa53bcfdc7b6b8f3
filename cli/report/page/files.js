// The directory browser, and the table of all files.
import {kindsTable} from './calls.js';
import {bar, byId, card, legend, linkButton, make, note, panel} from '../../page/dom.js';
import {bytes, counted, seconds} from '../../page/format.js';
import {Table, numberColumn, pathCell, pathColumn} from '../../page/table.js';
import {timeByKind} from './tree.js';

/** @typedef {import('./tree.js').Entry} Entry */

/**
 * @param {(entry: Entry) => Traffic} traffic
 * @returns {import('../../page/table.js').Column<Entry>[]}
 */
function trafficColumns(traffic) {
    return [
        numberColumn('Opens', entry => traffic(entry).opens),
        numberColumn('Reads', entry => traffic(entry).reads),
        numberColumn('Read', entry => traffic(entry).bytes_read, bytes),
        numberColumn('Writes', entry => traffic(entry).writes),
        numberColumn('Written', entry => traffic(entry).bytes_written, bytes),
        numberColumn('Other calls', entry => traffic(entry).other_calls),
    ];
}

/** @param {Traffic} traffic @param {number} whole */
function timeBar(traffic, whole) {
    const [read, write, meta] = timeByKind(traffic);

    return bar([[read / whole, 'read'], [write / whole, 'write'], [meta / whole, 'meta']],
               `read ${seconds(read)}, write ${seconds(write)}, metadata ${seconds(meta)}`);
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

function timeLegend() {
    return legend([['read', 'read'], ['write', 'write'], ['metadata', 'meta']]);
}

export class FileBrowser {
    /** @param {Entry[]} entries @param {Directory[]} directories */
    constructor(entries, directories) {
        const files = entries.filter(entry => entry.own.files > 0);

        this.entries = entries;
        this.calls = new Map(directories.filter(each => !each.is_system)
            .map(each => [each.path, each]));
        this.current = entries[0];
        this.crumbs = make('div', {class: 'controls path', tabindex: '-1', role: 'navigation',
                                   'aria-label': 'Current directory'});
        this.details = make('div', 'grid');

        this.listing = new Table('this directory', entries[0].children, [
            {title: 'Name', style: 'wide', value: entry => entry.name || '',
             show: entry => this.nameCell(entry)},
            numberColumn('Time', entry => entry.all.io_time, seconds),
            {title: 'Share of time', style: '', value: entry => entry.all.io_time,
             show: entry => timeBar(entry.all, this.current.all.io_time)},
            numberColumn('Files', entry => entry.all.files),
            ...trafficColumns(entry => entry.all),
        ], {sort: 'Time'});

        this.files = new Table('files', files, [
            pathColumn('Path', entry => entry.path),
            numberColumn('Time', entry => entry.own.io_time, seconds),
            {title: 'Spent on', style: '',
             value: entry => timeByKind(entry.own)[2] / entry.own.io_time || 0,
             show: entry => timeBar(entry.own, entry.own.io_time)},
            ...trafficColumns(entry => entry.own),
        ], {sort: 'Time', searches: true});

        this.enter(busiestDirectory(entries[0]));
    }

    /** @param {Entry} entry */
    isDirectory(entry) {
        return entry.children.length > 0 || this.calls.has(entry.path);
    }

    /**
     * Goes down through directories that have just one other, and no time.
     * @param {Entry} entry
     */
    skipChain(entry) {
        while (entry.children.length === 1 && this.isDirectory(entry.children[0]) &&
               entry.own.io_time === 0)
            entry = entry.children[0];
        return entry;
    }

    /** @param {Entry} entry */
    nameCell(entry) {
        const target = this.skipChain(entry);
        const name = target.path.slice(this.current.path.length).replace(/^\//, start =>
            this.current.parent ? '' : start);

        if (!this.isDirectory(entry))
            return pathCell(name);

        const button = linkButton(pathCell(name === '/' ? name : `${name}/`),
                                  () => this.visit(target));

        button.classList.add('cut');
        return button;
    }

    /** @param {Entry} entry */
    enter(entry) {
        const calls = this.calls.get(entry.path);

        this.current = entry;
        this.listing.setRows(entry.children);
        this.listing.element.hidden = entry.children.length === 0;

        this.crumbs.replaceChildren(make('strong', '', entry.name || 'top'), make('span', 'note',
            `${counted(entry.all.files, 'file')}, ${seconds(entry.all.io_time)}`));
        for (let above = entry.parent; above; above = above.parent) {
            const target = above;

            this.crumbs.prepend(linkButton(above.name || 'top', () => this.visit(target)), '›');
        }

        this.details.replaceChildren(...calls ? [panel(
            'Metadata calls on this directory and its own entries', kindsTable(calls.kinds))] : []);
    }

    /**
     * The button that led here is gone, so the focus needs a new place.
     * @param {Entry} entry
     */
    visit(entry) {
        this.enter(entry);
        this.crumbs.focus({preventScroll: true});
    }

    /**
     * What shows this path, if the tree has it.
     * @param {string} path
     */
    opener(path) {
        const entry = this.entries.find(each => each.path === path);

        return entry && (() => {
            if (this.isDirectory(entry)) {
                this.visit(entry);
            } else {
                this.files.find(path);
                this.files.search.focus({preventScroll: true});
            }
            byId(this.isDirectory(entry) ? 'directories' : 'files').scrollIntoView();
        });
    }

    directoriesSection() {
        return [this.entries.length > 1 && card('', this.crumbs, this.listing.element,
            make('p', 'note', "Times are the job's wall time. A directory has all that is " +
                 'under it, with listings and failed calls.', timeLegend()), this.details)];
    }

    filesSection() {
        const merged = this.entries.some(entry => entry.name === null);

        return [this.files.rows.length > 0 && card('', this.files.element,
            make('p', 'note', "Times are the job's wall time. Calls and bytes are summed over " +
                 'ranks, and those that pass through several layers count once.', timeLegend()),
            merged && note('To keep the page small, the files that took least time are merged.'))];
    }
}
