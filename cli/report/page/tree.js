// The tree of files, made from its columns.

/**
 * @typedef {object} Entry
 * @property {string | null} name null for the merged rest of a directory
 * @property {string} path
 * @property {Entry | undefined} parent
 * @property {Entry[]} children
 * @property {Traffic} own
 * @property {Traffic} all with all that is under it
 */

/** @param {TreeColumns} columns @param {number} index @returns {Traffic} */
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
    };
}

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
export function buildTree(columns) {
    /** @type {Entry[]} */
    const ancestors = [];
    const keys = /** @type {(keyof Traffic)[]} */ (Object.keys(trafficAt(columns, 0)));

    const entries = columns.names.map((name, index) => {
        const depth = columns.depths[index];
        const parent = depth ? ancestors[depth - 1] : undefined;
        const start = !parent ? '' : depth === 1 || parent.path === '/' ? parent.path :
            `${parent.path}/`;
        const own = trafficAt(columns, index);
        /** @type {Entry} */
        const entry = {name, path: start + (name === null ? '<the rest, merged>' : name), parent,
                       children: [], own, all: own};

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
