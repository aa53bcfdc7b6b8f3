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
        others: columns.others[index],
        read: columns.read[index],
        written: columns.written[index],
        read_seconds: columns.read_seconds[index],
        write_seconds: columns.write_seconds[index],
        meta_seconds: columns.meta_seconds[index],
    };
}

/** @param {Traffic} traffic */
export function trafficTime(traffic) {
    return traffic.read_seconds + traffic.write_seconds + traffic.meta_seconds;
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
