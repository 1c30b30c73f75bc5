/* The files of templates/, which templates.cmake compiles in. */
#pragma once

extern const char template_page_html[], template_page_css[];
extern const char template_replay_html[], template_replay_css[], template_replay_js[];
extern const char template_replay_text_js[], template_replay_run_js[], template_replay_stage_js[];
extern const char template_replay_marks_js[], template_replay_moves_js[], template_replay_address_js[];
extern const char template_style_gp[];
