/* The page that assemble.cmake made, as the C string PAGE_NAME. */
    .section .rodata
    .globl PAGE_NAME
    .hidden PAGE_NAME
PAGE_NAME:
    .incbin PAGE_FILE
    .byte 0

    .section .note.GNU-stack, "", %progbits
