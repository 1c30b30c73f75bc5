/* The files of templates/, which templates.cmake compiles in. */
#pragma once

extern const char template_page_html[], template_page_css[];
extern const char template_replay_html[], template_replay_js[];
extern const char template_style_gp[];
