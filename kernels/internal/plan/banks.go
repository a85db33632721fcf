package plan

// bankRounds is how many times spreadBanks goes over a tile. More gain next to nothing.
const bankRounds = 3

// store counts the places of one store to the staging buffer, by their value modulo Clusters. A
// store writes one member of each of a warp's clusters, and takes as many cycles as the most.
type store [Clusters]int

// cost is mostly the cycles, but crowding shows the way when no one swap saves a cycle.
func (s *store) cost() int {
	cycles, crowding := 0, 0
	for _, n := range s {
		cycles, crowding = max(cycles, n), crowding+n*n
	}
	return Clusters*cycles + crowding
}

// position is where a place is: a member of one of the tile's clusters.
type position struct{ cluster, member int }

// banks swaps vertices so that stores seldom conflict.
type banks struct {
	clusters []cluster // in order, Clusters to a warp
	singles  []cluster // by place
	where    []position
	stores   [][MaxMembers]store // by warp
}

// spreadBanks swaps vertices within and between clusters, wherever that saves conflicts and adds
// nothing to what either cluster needs.
func spreadBanks(clusters, singles []cluster, members int) {
	b := banks{clusters, singles, make([]position, len(singles)), make([][MaxMembers]store, len(clusters)/Clusters)}
	for c := range clusters {
		for member, place := range clusters[c].places[:members] {
			b.where[place] = position{c, member}
			b.store(place)[place%Clusters]++
		}
	}
	for range bankRounds {
		for place := range singles {
			if b.store(place)[place%Clusters] > 1 {
				b.relieve(place)
			}
		}
	}
}

func (b *banks) store(place int) *store {
	at := b.where[place]
	return &b.stores[at.cluster/Clusters][at.member]
}

// fits reports whether a place could join another's cluster at no cost.
func (b *banks) fits(place, beside int) bool {
	c := b.clusters[b.where[beside].cluster].needs
	return c.with(b.singles[place].needs) == c
}

// relieve swaps a place for the best that its store lacks, if any is no worse.
func (b *banks) relieve(place int) {
	own, mine := b.store(place), place%Clusters
	best, bestGain := place, -1
	for theirs, count := range own {
		if count > 0 {
			continue
		}
		ownGain := own.gain(mine, theirs)
		for other := theirs; other < len(b.singles); other += Clusters {
			if !b.fits(place, other) || !b.fits(other, place) {
				continue
			}
			if gain := ownGain + b.store(other).gain(theirs, mine); gain > bestGain {
				best, bestGain = other, gain
			}
		}
	}
	b.store(place).move(mine, best%Clusters)
	b.store(best).move(best%Clusters, mine)
	p, q := b.where[place], b.where[best]
	b.clusters[p.cluster].places[p.member], b.clusters[q.cluster].places[q.member] = best, place
	b.where[place], b.where[best] = q, p
}

func (s *store) move(from, to int) {
	s[from]--
	s[to]++
}

// gain returns how much the cost would fall by a move.
func (s *store) gain(from, to int) int {
	moved := *s
	moved.move(from, to)
	return s.cost() - moved.cost()
}
