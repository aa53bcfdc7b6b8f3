/* ISA-L's deflate, which is several times as fast as libdeflate's on records. It is loaded on first
 * use, so that only large logs pay for that. Any thread may call this. */
#ifndef IOTREE_JOBLOG_WRITE_DEFLATE_BULK_H
#define IOTREE_JOBLOG_WRITE_DEFLATE_BULK_H

#include <stddef.h>

/* Makes one zlib stream and gives its size; 0 if there is no such library, or too little room. */
size_t deflate_bulk(const void *bytes, size_t size, void *out, size_t room);

#endif
