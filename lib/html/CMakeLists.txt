rlbench_library(html PUBLIC rlbench::report PRIVATE rlbench::revision boost_headers)
rlbench_embed(rlbench_html page.html page.css elements.js scale.js plots.js flame.js details.js
              list.js page.js)
