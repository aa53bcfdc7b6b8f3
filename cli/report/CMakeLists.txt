add_companion(report commands)
add_page(report_parts job_page page)
