"""The engine, in numpy alone. To learn from it, read in this order:

1. layers/relu.py, dense.py, conv.py and pool.py: each layer's rule, with its gradient beneath.
2. backprop.py: the chain rule, which joins those gradients up.
3. training.py: the loss, and a step downhill.

fast/ gives the same results sooner, and prepare/ turns a picture into a network's input.
"""
