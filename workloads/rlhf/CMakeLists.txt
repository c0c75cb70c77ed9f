rlbench_import(sentencepiece::sentencepiece sentencepiece sentencepiece_processor.h)
rlbench_import(sentencepiece::train sentencepiece_train sentencepiece_trainer.h)

rlbench_library(rlhf PUBLIC rlbench::files rlbench::record rlbench::threads
                PRIVATE boost_headers sentencepiece::train sentencepiece::sentencepiece)
