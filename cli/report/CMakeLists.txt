add_companion(report commands jobs_command_parts)
add_page(report_parts job_page page)
add_page(report_parts site_page site_page)
