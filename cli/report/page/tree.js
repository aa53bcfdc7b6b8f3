// The tree of files, made from its columns, and the links to its entries.
import {link} from '../../page/address.js';
import {make} from '../../page/dom.js';
import {pathCell} from '../../page/table.js';

/**
 * @typedef {object} Entry
 * @property {number} index its row
 * @property {string | null} name null for the merged rest of a directory
 * @property {string} path
 * @property {Entry | undefined} parent
 * @property {Entry[]} children
 * @property {EntryTraffic} own
 * @property {EntryTraffic} all with all that is under it
 */

/** @param {TreeColumns} columns @param {number} index @returns {EntryTraffic} */
function trafficAt(columns, index) {
    return {
        files: columns.files[index],
        opens: columns.opens[index],
        reads: columns.reads[index],
        writes: columns.writes[index],
        other_calls: columns.other_calls[index],
        bytes_read: columns.bytes_read[index],
        bytes_written: columns.bytes_written[index],
        read_time: columns.read_time[index],
        write_time: columns.write_time[index],
        meta_time: columns.meta_time[index],
        io_time: columns.io_time[index],
        directory_calls: columns.directory_calls[index],
        listings: columns.listings[index],
        failed_calls: columns.failed_calls[index],
    };
}

/** @param {Traffic} traffic */
export function fileCalls({opens, reads, writes, other_calls}) {
    return opens + reads + writes + other_calls;
}

/** @type {[string, string][]} the words and colours for what timeByKind gives */
export const TIME_KINDS = [['read', 'read'], ['write', 'write'], ['metadata', 'meta']];

/**
 * Its wall time in reads, writes and metadata calls, split as its time inside calls is.
 * @param {Traffic} traffic
 */
export function timeByKind({read_time, write_time, meta_time, io_time}) {
    const inCalls = read_time + write_time + meta_time;

    return inCalls ? [read_time, write_time, meta_time].map(time => io_time * time / inCalls) :
        [0, 0, io_time];
}

/**
 * All entries, parents first; the first is the root.
 * @param {TreeColumns} columns
 */
function buildTree(columns) {
    /** @type {Entry[]} */
    const ancestors = [];
    const keys = /** @type {(keyof EntryTraffic)[]} */ (Object.keys(trafficAt(columns, 0)));

    const entries = columns.names.map((name, index) => {
        const depth = columns.depths[index];
        const parent = depth ? ancestors[depth - 1] : undefined;
        const start = !parent ? '' : depth === 1 || parent.path === '/' ? parent.path :
            `${parent.path}/`;
        const own = trafficAt(columns, index);
        /** @type {Entry} */
        const entry = {index, name, path: start + (name === null ? '<the rest, merged>' : name),
                       parent, children: [], own, all: own};

        if (parent && parent.children.push(entry) === 1)
            parent.all = {...parent.own};
        ancestors[depth] = entry;
        return entry;
    });

    for (const {parent, all} of entries.slice().reverse())
        if (parent)
            keys.forEach(key => { parent.all[key] += all[key]; });
    return entries;
}

export class FileTree {
    /** @param {Report} report */
    constructor({tree, directories}) {
        this.entries = buildTree(tree);
        this.calls = new Map(directories.rows.filter(each => !each.is_system)
            .map(each => [each.path, each]));
    }

    /**
     * It goes down by the path's start, since an index of all would delay the page.
     * @param {string} path @returns {Entry | undefined}
     */
    find(path, above = this.entries[0]) {
        for (const entry of above.children) {
            const found = entry.path === path ? entry :
                entry.children.length > 0 && path.startsWith(entry.path) && this.find(path, entry);

            if (found)
                return found;
        }
        return undefined;
    }

    /** @param {Entry} entry */
    isDirectory(entry) {
        return entry.children.length > 0 || this.calls.has(entry.path);
    }

    /**
     * A directory that the job opened is one too.
     * @param {Entry} entry
     */
    isFile(entry) {
        return entry.own.files > 0 && entry.name !== null;
    }

    /** @param {Entry} entry @param {HTMLElement | string} label */
    linkToFile(entry, label) {
        return this.isFile(entry) ? link('file', {file: entry.path}, label) :
            make('span', '', label);
    }

    /** @param {Entry} entry @param {HTMLElement | string} label */
    linkTo(entry, label) {
        return this.isDirectory(entry) ? link('directories', {directory: entry.path}, label) :
            this.linkToFile(entry, label);
    }

    /**
     * It is only the label if the tree lacks the path.
     * @param {string} path @param {HTMLElement} label
     */
    linkToPath(path, label) {
        const entry = this.find(path);

        return entry ? this.linkTo(entry, label) : label;
    }

    /**
     * @template Row
     * @param {string} title @param {(row: Row) => string} value
     * @returns {import('../../page/table.js').Column<Row>}
     */
    pathColumn(title, value) {
        return {title, value, style: 'wide',
                show: row => this.linkToPath(value(row), pathCell(value(row)))};
    }
}
