"""polyzero's loss, with a reward for a broad policy. Train with it as `loss=`."""


def loss(batch, bonus=0.01):
    entropy = -(batch.log_policy.exp() * batch.log_policy).sum(1).mean()
    return {**batch.terms, "entropy": -bonus * entropy}
