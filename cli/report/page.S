/* The page that assemble.cmake made, as a C string. */
    .section .rodata
    .globl page_template
    .hidden page_template
page_template:
    .incbin "page.html"
    .byte 0

    .section .note.GNU-stack, "", %progbits
