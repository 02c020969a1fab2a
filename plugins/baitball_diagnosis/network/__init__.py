"""The CNN-BiLSTM, its inputs and its search."""
