rlbench_library(rlhf PUBLIC rlbench::files rlbench::record rlbench::threads
                PRIVATE $<BUILD_INTERFACE:boost_headers> sentencepiece::train
                        sentencepiece::sentencepiece)
