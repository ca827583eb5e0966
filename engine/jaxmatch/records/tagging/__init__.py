"""The character BiLSTM-CRF: text in, typed spans out."""
