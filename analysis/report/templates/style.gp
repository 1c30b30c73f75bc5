# Every chart starts from here.
reset
set encoding utf8
set border 3 linecolor rgb '#444444'
set tics nomirror out scale 0.5
set format ''
set grid ytics linetype 1 linecolor rgb '#e6e6e6' linewidth 0.8
unset key
set errorbars 0.8
set style arrow 1 nohead front dashtype (3, 3) linecolor rgb '#666666' linewidth 0.9
# Light to dark in one direction, so that it reads in grey and to colour-blind eyes.
set palette defined (0 '#fff6d5', 1 '#a9dbb4', 2 '#3fa7c0', 3 '#235ea5', 4 '#10205a')
